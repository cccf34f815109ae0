"""Shapes to files."""

from collections.abc import Callable
from pathlib import Path

from stylenet3d.errors import InputError
from stylenet3d.files import replacing
from stylenet3d.geometry.formats.arrays import encode_npy
from stylenet3d.geometry.formats.glb import encode_glb
from stylenet3d.geometry.formats.obj import encode_obj
from stylenet3d.geometry.formats.ply import encode_ply
from stylenet3d.geometry.shape import Shape


def write_shape(shape: Shape, path: Path) -> None:
    """Write `shape` in the format that the suffix of `path` names."""
    encoders: dict[str, Callable[[Shape], bytes]] = {
        "glb": encode_glb,
        "obj": lambda shape: encode_obj(shape, path),
        "ply": encode_ply,
        "npy": encode_npy,
    }
    encode = encoders.get(path.suffix.lower().lstrip("."))
    if encode is None:
        raise InputError(f"{path}: cannot write this format; choose from {', '.join(encoders)}")
    with replacing(path) as scratch:
        scratch.write_bytes(encode(shape))
