"""W&B, with the real client offline."""

import os
import subprocess
import sys
from pathlib import Path

import yaml
from conftest import TINY

from stylenet3d import configs


def without_login(**settings):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("WANDB_")}
    return environment | {"HOME": str(Path.cwd()), "NETRC": "none", "WANDB_ERROR_REPORTING": "false"} | settings


def test_a_sweep_trial_logs_the_swept_metric_pictures_and_shapes():
    sweep = yaml.safe_load(Path(configs.__file__).with_name("sweep.yaml").read_text())
    chosen = {
        name: spec["values"][0] if "values" in spec else spec["min"] for name, spec in sweep["parameters"].items()
    }
    macros = {
        "${env}": ["/usr/bin/env"],
        "${interpreter}": [sys.executable],
        "${program}": [sweep["program"]],
        "${args}": [f"--config={TINY}", "--data.count=12", *(f"--{name}={value}" for name, value in chosen.items())],
    }
    command = [word for entry in sweep["command"] for word in macros.get(entry, [entry])]
    subprocess.run(command, check=True, timeout=300, env=without_login(WANDB_MODE="offline"))

    (folder,) = Path("lightning_logs").iterdir()
    settings = yaml.safe_load((folder / "config.yaml").read_text())["model"]["init_args"]
    assert all(settings[name.removeprefix("model.")] == value for name, value in chosen.items())
    (log,) = folder.glob("wandb/offline-run-*/*.wandb")
    assert all(key.encode() in log.read_bytes() for key in (sweep["metric"]["name"], "train/reconstruction"))
    assert len(list(log.parent.rglob("*.glb"))) == 4 and list(log.parent.rglob("*.png"))
    assert (folder / "metrics.csv").exists()


def test_a_run_without_the_overlay_has_nothing_of_wandb(trained):
    assert not list(trained.rglob("*wandb*"))
