"""Seconds per iteration of `stylenet3d fit`, with its peak memory and the share of the time that batches take.

usage: python benchmarks/steps.py STEPS FIT_ARGUMENT...
       python benchmarks/steps.py 6 --config chairs_meshflow.yaml --data.batch_size 2 --trainer.precision 32-true

Prints JSON. The first step warms up, the second counts the matrix products, and on a GPU the third fails if the host
waits. The figure is the median from the third on.
"""

import json
import resource
import statistics
import sys
import tempfile
import time

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from torch.utils.flop_counter import FlopCounterMode

from stylenet3d.cli import main


class StepClock(Callback):
    """Prints the figures when training ends."""

    def __init__(self) -> None:
        self.starts, self.ends, self.counter = list[float](), list[float](), FlopCounterMode(display=False)

    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, *_: object) -> None:
        self.starts.append(time.perf_counter())
        if len(self.starts) == 2:
            self.counter.__enter__()
        if len(self.starts) == 3 and module.device.type == "cuda" and trainer.world_size == 1:
            torch.cuda.set_sync_debug_mode("error")

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, *_: object) -> None:
        if len(self.starts) == 2:
            self.counter.__exit__(None, None, None)
        if module.device.type == "cuda":
            torch.cuda.set_sync_debug_mode("default")
            torch.cuda.synchronize()
        self.ends.append(time.perf_counter())

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        seconds = statistics.median(b - a for a, b in zip(self.ends[1:], self.ends[2:], strict=False))
        between = statistics.median(b - a for a, b in zip(self.ends[1:], self.starts[2:], strict=False))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        peak = torch.cuda.max_memory_allocated() if module.device.type == "cuda" else peak
        figures = {"seconds": seconds, "peak_gb": peak / 2**30, "loading_share": between / seconds}
        figures["gflop_per_second"] = self.counter.get_total_flops() / seconds / 1e9
        print(json.dumps({name: round(x, 4) for name, x in figures.items()} | {"precision": trainer.precision}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as run:
        flags = [f"--trainer.max_steps={sys.argv[1]}", f"--trainer.default_root_dir={run}"]
        flags += ["--trainer.limit_val_batches=0", "--trainer.enable_progress_bar=false"]
        flags += ["--trainer.enable_checkpointing=false", f"--trainer.callbacks+={__name__}.StepClock"]
        sys.exit(main(["fit", *sys.argv[2:], *flags]))
