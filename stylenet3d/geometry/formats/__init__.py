"""A reader for each file format. `reading` checks what they return."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from stylenet3d.geometry.formats.arrays import read_npy, read_table
from stylenet3d.geometry.formats.gltf import read_gltf
from stylenet3d.geometry.formats.obj import read_obj
from stylenet3d.geometry.formats.ply import read_ply
from stylenet3d.geometry.looks import as_colours
from stylenet3d.geometry.open3d_import import import_open3d
from stylenet3d.geometry.shape import Shape, join, with_vertex_looks

TABLE_SUFFIXES = (".txt", ".csv")


def _read_plain_mesh(path: Path) -> Shape:
    parts: list[Any] = trimesh.load_scene(path, process=False).dump()
    shapes = [Shape(part.vertices, part.faces if len(getattr(part, "faces", ())) else None) for part in parts]
    return join([shape for shape in shapes if shape.faces is not None] or shapes or [Shape(np.zeros((0, 3)))])


def _read_pcd(path: Path) -> Shape:
    o3d = import_open3d()
    with o3d.utility.VerbosityContextManager(o3d.utility.VerbosityLevel.Error):
        cloud = o3d.io.read_point_cloud(str(path), format="pcd")
    return with_vertex_looks(
        np.asarray(cloud.points),
        None,
        normals=np.asarray(cloud.normals) if cloud.has_normals() else None,
        colours=as_colours(np.asarray(cloud.colors)) if cloud.has_colors() else None,
    )


READERS: dict[str, Callable[[Path], Shape]] = {
    ".obj": read_obj,
    ".ply": read_ply,
    **dict.fromkeys((".off", ".stl"), _read_plain_mesh),
    **dict.fromkeys((".glb", ".gltf"), read_gltf),
    **dict.fromkeys((".xyz", ".pts", *TABLE_SUFFIXES), read_table),
    ".npy": read_npy,
    ".pcd": _read_pcd,
}
