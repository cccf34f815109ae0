"""`evaluate`, `tables` and the validation score."""

import csv
import itertools
import json
import shutil
from pathlib import Path

import pytest
import torch
from conftest import TINY

import stylenet3d
from stylenet3d import Shape, read_shape
from stylenet3d.cli import main
from stylenet3d.metrics import shipped_backbone
from stylenet3d.synthetic import DOMAINS, chair

TRIVIAL = ["return the input", "return the style example", "nearest training shape"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Unpaired chairs in train/, and twins in test/."""
    root = tmp_path_factory.mktemp("data")
    for domain in DOMAINS:
        for number in range(60):
            chair(number, domain == "armchair", domain).save(root / "train" / domain / f"{number}.ply")
    main(["chairs", "--out", str(root / "test"), "--count", "12"])
    return root


def means(path="evaluation.json"):
    return {name: row["mean"] for name, row in json.loads(Path(path).read_text())["rows"].items()}


def test_right_answers_beat_every_trivial_model(run, data):
    inputs, answers = data / "test/armchair", data / "test/straight"
    Path("styles").mkdir()
    for number in range(12):
        shutil.copy(answers / f"chair_{(number + 1) % 12:03}.obj", f"styles/chair_{number:03}.obj")
    files = "--content", inputs, "--results", answers, "--twins", answers, "--styles", "styles"
    outcome = run("evaluate", *files, "--train", data / "train/armchair", data / "train/straight")
    right, unchanged, example, nearest = means().values()

    assert shipped_backbone().name in outcome.out and list(means())[1:] == TRIVIAL
    assert right["score"] > 0.6 and right["twin_error"] < 0.3 and right["arrived"] > 0.9
    assert unchanged["score"] == example["score"] == 0 and nearest["score"] < 0.1
    assert unchanged["twin_error"] == pytest.approx(1) and unchanged["sts"] == 0
    assert example["sts"] > right["sts"] > 0


def test_files_are_scored_in_their_inputs_frame(run, data):
    for path in (data / "test/armchair").glob("*.obj"):
        shape = read_shape(path)
        Shape(shape.vertices * 1000 + 5e5, shape.faces).save(f"in/{path.stem}.ply")
        Shape(shape.vertices * 1000 + 5e5, shape.faces).save(f"same/{path.stem}.glb")
        Shape(shape.vertices * 1000 + 5e5 + 200, shape.faces).save(f"moved/{path.stem}.obj")
    for name in "same", "moved":
        run("evaluate", "--content", "in", "--results", name)
    assert means()["same"]["kept"] > 0.95 and means("evaluation_1.json")["moved"]["kept"] < 0.5
    Path("same/chair_003.glb").unlink()
    assert "chair_003" in run("evaluate", "--content", "in", "--results", "same").error


def test_checkpoints_are_scored_on_their_held_out_shapes(run, trained, multimodal):
    outcome = run("evaluate", "--ckpt", trained, "--ckpt", multimodal / "best.ckpt", "--samples", 2, "--out", "a.json")
    plain, varied, *_ = rows = means("a.json").values()
    assert len(rows) == 5 and all(name in outcome.out for name in TRIVIAL)
    assert {"sts", "reconstruction", "cycle", "noise_diversity"} <= plain.keys() and "twin_error" not in plain
    assert "diversity" not in plain and varied["diversity"] > varied["noise_diversity"] > 0
    assert "--overwrite" in run("evaluate", "--ckpt", trained, "--out", "a.json").error


def test_only_style_counts_as_diversity(run, trained):
    run("evaluate", "--ckpt", trained, "--samples", 3, "--noise", 0)
    assert means()[str(trained)]["noise_diversity"] < 1e-10


@pytest.mark.parametrize(("folder", "has_twins"), [("test", True), ("train", False)])
def test_twins_are_known_by_more_than_their_names(run, trained, data, folder, has_twins):
    folders = data / folder / "straight", data / folder / "armchair"
    run("evaluate", "--ckpt", trained, "--test", *folders, "--limit", 12, "--samples", 0)
    assert ("twin_error" in means()[str(trained)]) == has_twins


def test_runs_with_other_splits_are_not_compared_on_held_out_shapes(run, trained, fit_folders):
    run(*fit_folders, "--data.seed=3", "--trainer.default_root_dir=other")
    assert "split" in run("evaluate", "--ckpt", trained, "--ckpt", "other").error
    shutil.copy(trained / "last.ckpt", ".")
    assert "--train" in run("evaluate", "--ckpt", "last.ckpt").error


def test_best_checkpoint_has_the_best_validation_score(trained):
    rows = csv.DictReader((trained / "metrics.csv").read_text().splitlines())
    scores = {int(row["epoch"]): float(row["val/score"]) for row in rows if row["val/score"]}
    assert len(scores) == 3 and scores[torch.load(trained / "best.ckpt")["epoch"]] == max(scores.values())


def test_tables_train_once_and_stand_beside_the_paper(run, fit_folders):
    arguments = ["tables", "--out", "tables", "--decoders", "atlasnet", "--variants", "adanorm", "--samples", 2]
    arguments += ["--", "--config", "my_data.yaml", "--config", TINY, "--config", "own.yaml", *fit_folders[5:]]
    Path("own.yaml").write_text("model: {init_args: {dropout: 0.1}}")
    assert run(*arguments).status == 0
    text, checkpoint = Path("tables/tables.md").read_text(), Path("tables/chairs_atlasnet_adanorm/last.ckpt")
    sts = means("tables/chairs_atlasnet.json")["AdaNorm"]["sts"]
    assert "12.14" in text and f"{100 * sts:z.2f} (" in text and shipped_backbone().name in text
    assert torch.load(checkpoint)["hyper_parameters"]["adversarial_weight"] == 0
    written = checkpoint.stat().st_mtime_ns
    assert run(*arguments).status == 0 and checkpoint.stat().st_mtime_ns == written
    assert "other settings" in run(*arguments, "--data.seed=1").error

    record = checkpoint.with_name("tables.json")
    record.write_text(record.read_text().replace('"finished": true', '"finished": false'))
    Path("own.yaml").write_text("model: {init_args: {dropout: 0.2}}")
    assert run(*arguments).status == 0 and json.loads(record.read_text())["finished"]
    assert torch.load(checkpoint)["hyper_parameters"]["dropout"] == 0.1


def test_scoring_changes_no_result_and_forgets_its_codes(trained):
    model, shapes = stylenet3d.load(trained), [chair(n, arms=bool(n)) for n in range(2)]

    def results():
        cases = itertools.product(shapes, DOMAINS, [None, *shapes])
        return torch.stack([torch.tensor(model.transfer(*case).vertices) for case in cases])

    model.bearings = None
    for _ in range(2):
        plain = results()
        with model.scoring():
            assert torch.equal(results(), plain) and torch.equal(results(), plain)
        model.generator.content_encoder.widest.weight.data.neg_()
        assert not torch.equal(results(), plain)
