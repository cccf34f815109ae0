"""The checkpoint format: Lightning's, with plain hyperparameters and a `stylenet3d` record."""

from pathlib import Path
from typing import Any

import torch

from stylenet3d.errors import InputError
from stylenet3d.runs import find_checkpoint

FORMAT_VERSION = 1


def read_checkpoint(checkpoint_or_run: Path) -> dict[str, Any]:
    """A checkpoint's contents. It runs no code from the file, and maps it, so the optimisers' state is never read."""
    path = find_checkpoint(checkpoint_or_run)
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        version = checkpoint["stylenet3d"]["format_version"]
    except Exception as error:  # a damaged or foreign file raises errors of every type
        raise InputError(f"{path}: is damaged, or is not a stylenet3d checkpoint") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: has format {version}, which needs a newer stylenet3d")
    return checkpoint
