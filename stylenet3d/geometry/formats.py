"""A reader for each file format. `reading` checks what they return."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tinyobjloader
import trimesh

from stylenet3d.geometry.open3d_import import import_open3d
from stylenet3d.geometry.shape import Shape

TABLE_SUFFIXES = (".txt", ".csv")
_BAD_VERTEX = re.compile(r"^[ \t]*v[ \t](?!(?:[ \t]*[-+\d.eE]+(?![^\s#])){3}).*", re.MULTILINE)


def points_of_array(array: np.ndarray) -> Shape:
    """The cloud in rows that start with x, y and z, or in records with those fields."""
    if array.dtype.names:
        array = np.stack([array[axis].ravel() for axis in "xyz"], axis=1)
    # The bound on columns keeps a channels-first (3, N) array from passing as three points.
    if array.ndim != 2 or not 3 <= array.shape[1] <= 16 or array.dtype.kind not in "fiu":
        raise ValueError(f"expected numbers of shape (N, 3), not {array.dtype} of shape {array.shape}")
    return Shape(array[:, :3])


def _read_scene(path: Path) -> Shape:
    parts = trimesh.load_scene(path, process=False, skip_materials=True).dump()
    if meshes := [part for part in parts if isinstance(part, trimesh.Trimesh) and len(part.faces)]:
        return Shape(*trimesh.util.append_faces([mesh.vertices for mesh in meshes], [mesh.faces for mesh in meshes]))
    clouds = [part.vertices for part in parts if isinstance(part, trimesh.Trimesh | trimesh.PointCloud)]
    return Shape(np.concatenate([np.zeros((0, 3)), *clouds]))


def _read_obj(path: Path) -> Shape:
    """trimesh would fan concave polygons, and so fill their hollows."""
    reader = tinyobjloader.ObjReader()
    text = path.read_text("utf-8-sig", errors="replace").replace("\\\n", " ")
    if unreadable := _BAD_VERTEX.search(text):  # it would take "nan" as 0, and "1,5" as 1
        raise ValueError(f"a vertex is not three finite numbers: {unreadable[0]}")
    if not reader.ParseFromString(text, mtl_text=""):
        raise ValueError(reader.Error())
    if "invalid vertex index" in reader.Warning():  # it drops such a face and goes on
        raise ValueError("a face uses a vertex that does not exist")
    # Its `numpy_` accessors repeat the first value under NumPy 2.
    corners = [index.vertex_index for part in reader.GetShapes() for index in part.mesh.indices]
    return Shape(np.reshape(reader.GetAttrib().vertices, (-1, 3)), np.reshape(corners, (-1, 3)) if corners else None)


def _read_npy(path: Path) -> Shape:
    with path.open("rb") as file:
        return points_of_array(np.lib.format.read_array(file, allow_pickle=False))


def _read_pcd(path: Path) -> Shape:
    o3d = import_open3d()
    with o3d.utility.VerbosityContextManager(o3d.utility.VerbosityLevel.Error):
        return Shape(np.asarray(o3d.io.read_point_cloud(str(path), format="pcd").points))


def _read_table(path: Path) -> Shape:
    """A point on each line, after any headings. Columns named x, y and z are taken, or else the first three."""
    lines = [line for line in path.read_text("utf-8-sig").splitlines() if line.strip(" \t,;")]
    separator = next((mark for mark in ";\t," if mark in lines[-1].strip()), None)
    if separator == "," and re.search(r"\d +-?\d", lines[-1]):
        raise ValueError("it has both commas and spaces between digits; write decimals with points")
    columns = [0, 1, 2]
    for start, line in enumerate(lines):
        cells = [cell.strip(' "').lower() for cell in line.lstrip("/#").split(separator)]
        if {"x", "y", "z"} <= set(cells):
            columns = [cells.index(axis) for axis in "xyz"]
        elif len(cells) > max(columns) and line[0] != "#" and re.match(r"[-+.]*\d", cells[columns[0]]):
            return Shape(
                np.loadtxt(lines[start:], comments=None, delimiter=separator, quotechar='"', usecols=columns, ndmin=2)
            )
    raise ValueError("no line has three numbers")


READERS: dict[str, Callable[[Path], Shape]] = {
    ".obj": _read_obj,
    **dict.fromkeys((".off", ".ply", ".stl", ".glb", ".gltf"), _read_scene),
    **dict.fromkeys((".xyz", ".pts", *TABLE_SUFFIXES), _read_table),
    ".npy": _read_npy,
    ".pcd": _read_pcd,
}
