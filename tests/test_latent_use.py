"""Using CPT, LOGAN and UNIST: transfer, mix, shift, retrieve, evaluate and compare."""

import json
from pathlib import Path

import numpy as np
import pytest
from latent_runs import on_folders

import stylenet3d
from stylenet3d import Shape, read_shape
from stylenet3d.cli import main
from stylenet3d.synthetic import chair

pytestmark = pytest.mark.filterwarnings("ignore::stylenet3d.ShapeWarning")


@pytest.fixture(scope="module")
def runs(tmp_path_factory, chairs):
    root = tmp_path_factory.mktemp("latent")
    for method in "cpt", "logan", "unist":
        flags = [f"--trainer.default_root_dir={root / method}", "--scored_shapes=1"]
        assert main([*on_folders(method, chairs), *flags]) == 0
    return root


@pytest.mark.parametrize(("method", "default"), [("cpt", "0.ply"), ("logan", "0.ply"), ("unist", "0.obj")])
def test_a_cloud_stays_one_unless_a_mesh_is_asked_for(run, runs, chairs, method, default):
    transfer = ["transfer", "--ckpt", runs / method, "--to", "straight", "--content", chairs / "armchair/0.obj"]
    assert run(*transfer, "--out", "plain").status == run(*transfer, "--out", "mesh", "--format", "glb").status == 0
    plain, mesh = read_shape(Path("plain", default)), read_shape("mesh/0.glb")
    assert plain.kind == ("mesh" if method == "unist" else "cloud") and mesh.kind == "mesh"
    assert np.linalg.norm(mesh.bounding_ball[0] - plain.bounding_ball[0]) < 0.2 * plain.diagonal
    assert (runs / method / "best.ckpt").exists() and list((runs / method / "pictures").iterdir())


@pytest.mark.parametrize("method", ["cpt", "logan", "unist"])
def test_results_lie_in_the_contents_coordinates(runs, method):
    model, content = stylenet3d.load(runs / method), chair(0, arms=True)
    here, there = (model.transfer(x, "straight") for x in (content, Shape(128 * content.vertices + 64, content.faces)))
    np.testing.assert_allclose((there.vertices - 64) / 128, here.vertices, atol=1e-3)
    first, _, last = model.walk([content, chair(1, arms=True)], "straight", steps=3)
    assert np.allclose(first.vertices, here.vertices) and not np.array_equal(last.vertices, here.vertices)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--samples", 3], "no variants"), (["--strength", 0.5], "deform"), (["--colour-weight", 1], "psnet")],
)
def test_options_that_cannot_be_honoured_are_refused(run, runs, chairs, flags, cause):
    transfer = ["transfer", "--ckpt", runs / "cpt", "--to", "straight", "--content", chairs, "--out", "out"]
    assert cause in run(*transfer, *flags).error
    assert "style example" in run(*transfer, "--style", chairs / "straight/0.obj").error and not Path("out").exists()


def test_mixing_joins_the_fine_half_of_one_code_to_the_coarse_half_of_another(run, runs, chairs, trained):
    coarse, fine, codes = chairs / "armchair/0.obj", chairs / "straight/1.obj", []
    model = stylenet3d.load(runs / "cpt")
    model.autoencoder.decoder.register_forward_pre_hook(lambda _, inputs: codes.append(inputs[0][0].tolist()))
    for shape in coarse, fine:
        model.reconstruct(shape, "armchair")
    mixed = model.mix(coarse, fine)
    assert codes[2] == codes[1][:8] + codes[0][8:] and codes[2] not in codes[:2]

    mix = ["mix", "--coarse", coarse, "--fine", fine, "--out", "out", "--overwrite", "--ckpt"]
    assert run(*mix, runs / "cpt").status == 0
    np.testing.assert_allclose(read_shape("out/0.ply").vertices, mixed.vertices, atol=1e-5)
    assert all("coarse and fine" in run(*mix, other).error for other in (runs / "unist", trained))


@pytest.mark.parametrize("method", ["cpt", "logan", "unist", "3DSNet"])
def test_the_shift_from_one_shape_to_another_draws_the_other(runs, trained, method):
    model = stylenet3d.load(trained if method == "3DSNet" else runs / method)
    one, other = (chair(number, arms=True).normalised() for number in range(2))
    vector = model.shift_vector([one], [other])
    reached, drawn, unmoved = (model.shift(x, vector, k).normalised() for x, k in ((one, 1), (other, 0), (one, 0)))
    np.testing.assert_allclose(reached.vertices, drawn.vertices, atol=1e-3)
    assert not np.array_equal(unmoved.vertices, drawn.vertices)


def test_shift_on_the_command_line(run, runs, chairs):
    sets = chairs / "armchair", chairs / "straight"
    shift = ["shift", "--source", sets[0], "--target", sets[1], "--content", sets[0], "--ckpt"]
    assert run(*shift, runs / "logan", "--out", "out", "--strength", -2).status == 0
    model = stylenet3d.load(runs / "logan")
    expected = model.shift(sets[0] / "3.obj", -2 * model.shift_vector(*sets))
    np.testing.assert_allclose(read_shape("out/3.ply").vertices, expected.vertices, atol=1e-5)
    assert "no code" in run(*shift, "chairs", "--out", "other").error
    assert "is an input" in run(*shift, runs / "logan", "--out", sets[1], "--format", "obj", "--overwrite").error


def test_retrieve_lists_training_shapes_of_the_target(run, runs, chairs):
    retrieve = ["retrieve", "--ckpt", runs / "cpt", "--content", chairs / "armchair/0.obj", "--out", "out"]
    outcome = run(*retrieve, "--to", "straight", "--count", 9)
    labels = [each["label"] for each in json.loads(Path("out/nearest.json").read_text())]
    assert sorted(labels) == json.loads((runs / "cpt/split.json").read_text())["domains"]["straight"]["train"]
    assert labels[0] in outcome.out and Path("out/nearest.png").exists()
    assert "--to or --domain" in run(*retrieve).error


def test_evaluate_adds_the_papers_conventions(run, runs, chairs):
    outcome = run("evaluate", "--ckpt", runs / "cpt", "--out", "cycle.json")
    model, floor = (
        row["armchair to straight"] for row in list(json.loads(Path("cycle.json").read_text())["rows"].values())[:2]
    )
    assert "cycle EMD" in outcome.out and model["cycle_emd"] > floor["cycle_emd"] > 0.01
    assert 0.15 < floor["cycle_cd"] / floor["cycle"] < 0.4  # a diagonal of 1 is about half of the unit ball's

    for arms, folder in (True, "inputs"), (False, "twins"):
        chair(0, arms).save(f"{folder}/0.obj")
    run("evaluate", "--content", "inputs", "--results", "twins", "--twins", "twins", "--papers", "--out", "pair.json")
    right, unchanged = (row["mean"] for row in json.loads(Path("pair.json").read_text())["rows"].values())
    assert all(right[key] < unchanged[key] for key in ("paired_cd", "paired_emd", "paired_one_sided"))


def test_compare_reuses_runs(run, runs, chairs):
    folders, stamp = [chairs / "armchair", chairs / "straight"], (runs / "cpt/last.ckpt").stat().st_mtime_ns
    for domain in "armchair", "straight":
        chair(0, domain == "armchair", "unseen").save(f"{domain}/0.obj")
    compare = ["compare", "--train", *folders, "--test", "armchair", "straight", "--runs", runs, "--out", "page"]
    assert run(*compare, "--methods", "cpt", "unist").status == 0
    names = [line.split("|")[1].strip() for line in Path("page/comparison.md").read_text().splitlines() if "|" in line]
    assert names[2:7] == ["CPT †", "UNIST †", "PSNet †", "mean-vector shift †", "return the input"]
    assert (runs / "cpt/last.ckpt").stat().st_mtime_ns == stamp and Path("page/comparison.png").exists()
    assert "--overwrite" in run(*compare).error
