"""A reader for each file format. `reading` checks what they return."""

import re
from collections.abc import Callable
from pathlib import Path

from stylenet3d.geometry.formats.arrays import read_npy, read_npz, read_table
from stylenet3d.geometry.formats.gltf import read_gltf
from stylenet3d.geometry.formats.obj import read_obj
from stylenet3d.geometry.formats.off import read_off
from stylenet3d.geometry.formats.pcd import read_pcd
from stylenet3d.geometry.formats.ply import read_ply
from stylenet3d.geometry.formats.stl import read_stl
from stylenet3d.geometry.shape import Shape

TABLE_SUFFIXES = (".txt", ".csv")

READERS: dict[str, Callable[[Path], Shape]] = {
    ".obj": read_obj,
    ".ply": read_ply,
    ".off": read_off,
    ".stl": read_stl,
    **dict.fromkeys((".glb", ".gltf"), read_gltf),
    **dict.fromkeys((".xyz", ".pts", *TABLE_SUFFIXES), read_table),
    ".npy": read_npy,
    ".npz": read_npz,
    ".pcd": read_pcd,
}

_SIGNATURES = {".ply": rb"ply\s+format", ".off": rb"C?N?OFF\s*\d", ".glb": rb"glTF\x02", ".npy": rb"\x93NUMPY"}


def check_label(path: Path) -> None:
    """Refuse a file that starts as another format does. As a table, a PLY's faces would pass for points."""
    with path.open("rb") as file:
        start = file.read(32)
    for suffix, signature in _SIGNATURES.items():
        if re.match(signature, start) and READERS[suffix] is not READERS[path.suffix.lower()]:
            raise ValueError(f"it holds {suffix[1:].upper()}; rename it to {suffix}")
