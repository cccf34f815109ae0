"""Unpaired 3D shape style transfer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stylenet3d.errors import InputError, ShapeWarning

if TYPE_CHECKING:
    from stylenet3d.evaluation.retrieval import retrieve
    from stylenet3d.geometry import Shape, read_shape
    from stylenet3d.loading import load, load_psnet
    from stylenet3d.modules import CPTModule, EditModule, LOGANModule, PSNetModule, StyleTransferModule, UNISTModule

__all__ = [
    "CPTModule",
    "EditModule",
    "InputError",
    "LOGANModule",
    "PSNetModule",
    "Shape",
    "ShapeWarning",
    "StyleTransferModule",
    "UNISTModule",
    "load",
    "load_psnet",
    "read_shape",
    "retrieve",
]

# Imported on first use, since PyTorch takes seconds and `--help` and `inspect` do not need it.
_HOMES = {"Shape": "geometry", "read_shape": "geometry", "retrieve": "evaluation.retrieval"}
_HOMES |= dict.fromkeys(("load", "load_psnet"), "loading")
_HOMES |= {name: "modules" for name in __all__ if name.endswith("Module")}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
