"""Training from the command line."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from PIL import Image

import stylenet3d
from stylenet3d import configs


def weights(run_folder):
    return torch.load(Path(run_folder, "last.ckpt"))["state_dict"]


def test_a_run_records_itself(trained):
    config = yaml.safe_load((trained / "config.yaml").read_text())
    assert config["model"]["init_args"]["decoder"] == "lean" and config["trainer"]["max_epochs"] == 3
    rows = list(csv.DictReader((trained / "metrics.csv").read_text().splitlines()))
    for column in "train/reconstruction", "train/cycle", "train/adversarial", "train/critic", "val/reconstruction":
        assert len([float(row[column]) for row in rows if row[column]]) == 3
    split = json.loads((trained / "split.json").read_text())["domains"]["straight"]
    assert len(split["validation"]) == 1
    assert sorted(split["train"] + split["validation"]) == [f"{n}.obj" for n in range(7)]
    assert np.asarray(Image.open(trained / "pictures/step_000006.png").convert("L")).mean() < 250


def test_a_saved_config_repeats_the_run(run, trained):
    assert run("fit", "--config", trained / "config.yaml", "--trainer.default_root_dir", "again").status == 0
    torch.testing.assert_close(weights("again"), weights(trained))


def test_training_learns(run, fit_folders):
    run(*fit_folders, "--data.batches_per_epoch=40", "--trainer.max_epochs=4", "--model.parts=16")
    (metrics,) = Path("lightning_logs").glob("*/metrics.csv")
    rows = csv.DictReader(metrics.read_text().splitlines())
    errors = [float(row["train/reconstruction"]) for row in rows if row["train/reconstruction"]]
    assert errors[-1] < 0.6 * errors[0]


def test_an_earlier_run_is_kept_and_can_be_resumed(run, fit_folders):
    run(*fit_folders)
    run(*fit_folders)
    first, _ = sorted(Path("lightning_logs").iterdir())
    same_folder = [*fit_folders, "--trainer.default_root_dir", first, "--trainer.max_epochs=2"]
    assert "earlier run" in run(*same_folder).error
    assert "model.parts" in run(*same_folder, "--ckpt_path", first, "--model.parts=5").error
    assert run(*same_folder, "--ckpt_path", first).status == 0
    assert torch.load(first / "last.ckpt")["global_step"] == 4
    assert len(list(first.glob("metrics*.csv"))) == 2


@pytest.mark.parametrize("limit", ["--trainer.max_steps=3", "--trainer.max_time=00:00:00:02"])
def test_a_run_that_is_cut_short_leaves_its_checkpoint(run, fit_folders, limit):
    outcome = run(*fit_folders, "--data.batches_per_epoch=100000", limit, "--trainer.enable_progress_bar=true")
    (checkpoint,) = Path("lightning_logs").glob("*/last.ckpt")
    assert 0 < torch.load(checkpoint)["global_step"] < 100000 and "left" in outcome.err


def test_a_file_in_the_working_directory_wins_over_a_preset(run, fit_folders):
    Path("folders.yaml").write_text(configs.find("folders.yaml").read_text().replace("lean", "atlasnet"))
    run(*fit_folders, "--trainer.default_root_dir", "run", "--data.names", "[with arms, ../plain]")
    model = stylenet3d.load("run")
    assert model.hparams["decoder"] == "atlasnet" and model.domains == ("with arms", "../plain")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--config", "nothing.yaml"], "nothing.yaml: no such file or preset"),
        (["--data.a", "gone"], "gone: no such folder"),
        (["--data.names", "[same, same]"], "two different names"),
        (["--data.batch_size", "1"], "batch_size"),
        (["--model.decoder", "voxels"], "unknown decoder 'voxels'"),
        (["--model.colour", "red"], "colour"),
        (["--trainer.accelerator", "abacus"], "abacus"),
    ],
)
def test_bad_settings_get_one_line_and_leave_no_run(run, fit_folders, flags, cause):
    assert cause in run(*fit_folders, *flags).error
    assert not list(Path().glob("lightning_logs/*"))


@pytest.mark.parametrize(("text", "cause"), [("", "holds no settings"), ("model:\n\tparts: 3", "is not valid YAML")])
def test_a_bad_config_is_named(run, text, cause):
    Path("mine.yaml").write_text(text)
    assert f"mine.yaml: {cause}" in run("fit", "--config", "mine.yaml").error


def test_all_bad_files_are_listed_before_training(run, fit_folders, chairs):
    shutil.copytree(chairs, "data")
    for name in "armchair/1.obj", "straight/2.obj", "straight/3.obj":
        Path("data", name).write_text("")
    outcome = run(*fit_folders, "--data.a", "data/armchair", "--data.b", "data/straight")
    assert outcome.status == 1 and outcome.err.count("the file is empty") == 3


def test_help_does_not_import_torch():
    check = "import sys, stylenet3d.cli.shapes; sys.exit('torch' in sys.modules or 'open3d' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
