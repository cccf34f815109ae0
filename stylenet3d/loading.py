"""Opening a checkpoint's model, and a run's data."""

import os
from collections.abc import Mapping
from pathlib import Path

import torch
import yaml

from stylenet3d import datamodules
from stylenet3d.checkpoints import read_checkpoint
from stylenet3d.datamodules import PairDataModule
from stylenet3d.errors import InputError
from stylenet3d.modules import METHODS, PSNetModule, ShapeTranslator
from stylenet3d.modules.training import TrainedModule
from stylenet3d.runs import SHIPPED_PSNET


def load(checkpoint_or_run: str | os.PathLike[str], device: str | torch.device = "cpu") -> ShapeTranslator:
    """The model in a checkpoint, or in a run folder's `last.ckpt`, ready for `transfer` and `reconstruct`."""
    return _load(checkpoint_or_run, device, METHODS)


def load_psnet(
    checkpoint_or_run: str | os.PathLike[str] = SHIPPED_PSNET, device: str | torch.device = "cpu"
) -> PSNetModule:
    """PSNet, ready for `transfer`, with the shipped classifier or a run's."""
    return _load(checkpoint_or_run, device, {PSNetModule.__name__: PSNetModule})


def data_of_run(run: Path, instead: str) -> PairDataModule:
    """The run's data module. Only this package's own are built, so a config cannot make anything be imported."""
    if (path := run / "config.yaml").is_file():
        spec = yaml.safe_load(path.read_bytes())["data"]
        package, _, name = spec["class_path"].rpartition(".")
        if package == datamodules.__name__ and name in datamodules.__all__:
            return getattr(datamodules, name)(**spec["init_args"])
    raise InputError(f"{run}: has no config.yaml with a built-in kind of data; {instead}")


def _load[M: TrainedModule](
    checkpoint_or_run: str | os.PathLike[str], device: str | torch.device, kinds: Mapping[str, type[M]]
) -> M:
    checkpoint = read_checkpoint(Path(checkpoint_or_run))
    if (method := checkpoint["stylenet3d"]["method"]) not in kinds:
        causes = dict.fromkeys(METHODS, "is not PSNet's classifier")
        causes[PSNetModule.__name__] = "only transfer --method psnet and load_psnet use"
        cause = causes.get(method, "this stylenet3d does not have")
        raise InputError(f"{checkpoint_or_run}: holds a {method}, which {cause}")
    try:
        with torch.random.fork_rng(devices=[]):  # initial weights must not use up the caller's seed
            model = kinds[method](**checkpoint["hyper_parameters"])
        model.on_load_checkpoint(checkpoint)
        model.load_state_dict(checkpoint["state_dict"])
    except (KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{checkpoint_or_run}: its settings and weights do not make a {method}") from error
    try:
        return model.to(device).eval()
    except (RuntimeError, AssertionError) as error:  # a build without CUDA asserts
        raise InputError(f"cannot use the device {device}: {str(error).splitlines()[0]}") from error
