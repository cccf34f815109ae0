"""Opening checkpoints."""

import os
from pathlib import Path
from typing import Any

import torch

from stylenet3d.errors import InputError
from stylenet3d.modules import METHODS, ShapeTranslator
from stylenet3d.modules.base import FORMAT_VERSION
from stylenet3d.runs import find_checkpoint


def load(checkpoint_or_run: str | os.PathLike[str], device: str | torch.device = "cpu") -> ShapeTranslator:
    """The model in a checkpoint, or in a run folder's `last.ckpt`, ready for `transfer` and `reconstruct`."""
    checkpoint = read_checkpoint(find_checkpoint(Path(checkpoint_or_run)))
    with torch.random.fork_rng(devices=[]):  # initial weights are overwritten, and must not use up the caller's seed
        model = METHODS[checkpoint["stylenet3d"]["method"]](**checkpoint["hyper_parameters"])
    model.on_load_checkpoint(checkpoint)
    model.load_state_dict(checkpoint["state_dict"])
    return model.to(device).eval()


def read_checkpoint(path: Path) -> dict[str, Any]:
    """A checkpoint's contents. It runs no code from the file, and maps it, so the optimisers' state is never read."""
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        version, method = (checkpoint["stylenet3d"][key] for key in ("format_version", "method"))
    except Exception as error:  # a damaged or foreign file raises errors of every type
        raise InputError(f"{path}: is damaged, or is not a stylenet3d checkpoint") from error
    if version > FORMAT_VERSION or method not in METHODS:
        raise InputError(f"{path}: needs a newer stylenet3d (format {version}, method {method})")
    return checkpoint
