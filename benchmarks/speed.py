"""Time the ops, a training step of each preset, and the commands. Run it on an idle machine.

usage: python benchmarks/speed.py [ops] [steps] [commands]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from pytorch_lightning import Callback

import stylenet3d
from stylenet3d import hardware, ops
from stylenet3d.cli import main
from stylenet3d.synthetic import chair

PRESETS = {
    "quickstart": (["quickstart"], 30),
    "chairs_atlasnet + cpu": (["chairs_atlasnet", "cpu"], 30),
    "chairs_meshflow + cpu": (["chairs_meshflow", "cpu"], 30),
    "chairs_atlasnet": (["chairs_atlasnet"], 2),
}


class StepClock(Callback):
    """Notes when each training step ends."""

    ends: list[float] = []  # noqa: RUF012  # shared, since `fit` builds the instance

    def on_train_batch_end(self, *_: object) -> None:
        self.ends.append(time.perf_counter())


def report(name: str, work: Callable[[], object], repeats: int = 3) -> None:
    """Print the median time of `work`, after one run to warm up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    print(f"{name:58}{1000 * statistics.median(times):10.0f} ms", flush=True)


def fit(presets: list[str], steps: int, run: Path) -> None:
    flags = [f"--trainer.max_steps={steps}", f"--trainer.default_root_dir={run}", "--trainer.limit_val_batches=0"]
    flags += ["--trainer.enable_progress_bar=false", f"--trainer.callbacks+={__name__}.StepClock"]
    assert main(["fit", *(f"--config={preset}.yaml" for preset in presets), *flags]) == 0


def time_ops(_: Path) -> None:
    x, y = torch.randn(2, 16, 2500, 3, requires_grad=True)
    features, weight = torch.randn(16, 2500, 128, requires_grad=True), torch.randn(1024, 128, requires_grad=True)
    norm = torch.nn.BatchNorm1d(1024)

    def plain_chamfer() -> torch.Tensor:
        distances = torch.cdist(x, y)
        return distances.min(1).values.square().mean() + distances.min(2).values.square().mean()

    for name, forward in {
        "Chamfer, plain": plain_chamfer,
        "Chamfer": lambda: ops.chamfer_distance(x, y),
        "widest layer and max, plain": lambda: norm(weight @ features.mT).max(2).values,
        "widest layer and max": lambda: ops.pooled_linear(features, weight, norm),
    }.items():
        report(f"{name}, 16 x 2,500, forward and back", lambda forward=forward: forward().sum().backward())


def time_steps(folder: Path) -> None:
    for name, (presets, steps) in PRESETS.items():
        StepClock.ends.clear()
        fit(presets, steps, folder / name)
        print(f"{'training step, ' + name:58}{1000 * np.median(np.diff(StepClock.ends)):10.0f} ms", flush=True)


def time_commands(folder: Path) -> None:
    fit(["quickstart"], 2, folder / "run")
    main(["chairs", "--out", str(folder), "--count", "200"])
    model, one = stylenet3d.load(folder / "run"), folder / "straight/chair_000.obj"
    stylenet3d.Shape(scan := chair(0, arms=False).sample(2_000_000)).save(folder / "scan.ply")
    report("model.transfer, one chair", partial(model.transfer, one, "armchair"))
    report("model.transfer, 2 million points", partial(model.transfer, scan, "armchair"))
    transfer = ["transfer", "--ckpt", folder / "run", "--to", "armchair", "--out", folder / "out", "--overwrite"]
    for name, arguments in {
        "--help": ["--help"],
        "inspect, one chair": ["inspect", one],
        "transfer, one chair": [*transfer, "--content", one],
        "transfer, 200 chairs": [*transfer, "--content", one.parent],
        "transfer, 2 million points": [*transfer, "--content", folder / "scan.ply"],
    }.items():
        command = [sys.executable, "-m", "stylenet3d", *arguments]
        report(f"stylenet3d {name}", partial(subprocess.run, command, check=True, capture_output=True), repeats=1)


if __name__ == "__main__":
    hardware.keep_freed_memory()
    parts = {"ops": time_ops, "steps": time_steps, "commands": time_commands}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
