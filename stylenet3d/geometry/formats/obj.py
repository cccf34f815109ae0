"""OBJ meshes. tinyobjloader parses them, since it keeps their polygons, groups and separate indices."""

import re
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

import numpy as np
import tinyobjloader

from stylenet3d.geometry.formats.limits import CUT_SHORT
from stylenet3d.geometry.formats.mtl import read_materials, write_materials
from stylenet3d.geometry.formats.polygons import triangulate
from stylenet3d.geometry.looks import Group, Looks, as_colours
from stylenet3d.geometry.rows import number_rows
from stylenet3d.geometry.shape import Shape, vertex_values, with_vertex_looks

_BAD_VERTEX = re.compile(r"\n[ \t]*v[ \t](?!(?:[ \t]*[-+\d.eE]+(?![^\s#])){3}).*")
_COLOURED_VERTEX = re.compile(r"\n[ \t]*v(?:[ \t]+[-+\d.eE]+){6}")
_USE_MATERIAL = re.compile(r"\n[ \t]*usemtl[ \t]*(.*)")
_LIBRARY = re.compile(r"\n[ \t]*mtllib[ \t]+(.*)")


def read_obj(path: Path) -> Shape:
    """The file's triangles or, if it has no faces, its vertices."""
    text = "\n" + path.read_text("utf-8-sig", errors="replace").replace("\\\n", " ")
    if unreadable := _BAD_VERTEX.search(text):  # it would take "nan" as 0, and "1,5" as 1
        raise ValueError(f"a vertex is not three finite numbers: {unreadable[0]}")
    # It cuts a material's name at the first space, so it is given numbers.
    names: dict[str, int] = {}
    text = _USE_MATERIAL.sub(lambda use: f"\nusemtl {names.setdefault(use[1].strip(), len(names))}", text)
    reader, config = tinyobjloader.ObjReader(), tinyobjloader.ObjReaderConfig()
    config.triangulate = False
    if not reader.ParseFromString(
        "mtllib -" + text, "".join(f"newmtl {number}\n" for number in names.values()), config
    ):
        raise ValueError(reader.Error())
    if "Degenerated face" in reader.Warning() and not text.endswith("\n"):
        raise ValueError(CUT_SHORT)

    tables, objects = reader.GetAttrib(), [part for part in reader.GetShapes() if part.mesh.material_ids]
    vertices, normals = (np.reshape(table, (-1, 3)) for table in (tables.vertices, tables.normals))
    colours = as_colours(np.reshape(tables.colors, (-1, 3))) if _COLOURED_VERTEX.search(text) else None
    if not objects:
        if names or len(tables.texcoords):
            raise ValueError("it has materials or texture coordinates but no faces, so it seems to be cut short")
        return with_vertex_looks(
            vertices, None, colours=colours, normals=normals if len(normals) == len(vertices) else None
        )

    # Its `numpy_` accessors repeat the first value under NumPy 2.
    corners = [corner for part in objects for corner in part.mesh.indices]
    sizes = np.concatenate([part.mesh.num_face_vertices for part in objects])

    def indices(kind: str) -> np.ndarray:
        return np.fromiter(map(attrgetter(f"{kind}_index"), corners), int, len(corners))

    triangles, polygons = triangulate(vertices, faces := indices("vertex"), sizes)
    channels = {} if colours is None else {"colours": colours[faces[triangles]]}
    if len(normals):
        channels["normals"] = _look_up(normals, indices("normal")[triangles])
    if len(uv := np.reshape(tables.texcoords, (-1, 2))):
        channels["uv"] = _look_up(uv, indices("texcoord")[triangles])

    materials = [*read_materials(path, _LIBRARY.findall(text), list(names)), None]
    groups: dict[Group, int] = {}
    group = []
    for part in objects:
        used, inverse = np.unique(part.mesh.material_ids, return_inverse=True)
        group.append(np.array([groups.setdefault(Group(part.name, materials[m]), len(groups)) for m in used])[inverse])
    return Shape(vertices, faces[triangles], Looks(np.concatenate(group)[polygons], tuple(groups), channels))


def _look_up(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`table[rows]`, with NaN for rows that it does not have."""
    return np.vstack([table, np.full(table.shape[1], np.nan)])[np.where(rows < len(table), rows.clip(-1), -1)]


def encode_obj(shape: Shape, path: Path) -> bytes:
    """The bytes of the OBJ file `path`. Its materials and images are written beside it."""
    looks, colours = shape.looks_or_plain, vertex_values(shape, "colours")
    used = [looks.groups[number].material for number in np.unique(looks.group)]
    library, names = write_materials(path, used) if any(used) and shape.faces is not None else ("", {})
    lines = [f"mtllib {library}\n"] * bool(library)
    lines.append(_rows("v", shape.vertices if colours is None else np.hstack([shape.vertices, colours[:, :3]])))

    indices = [shape.corners + 1]
    for name, keyword in ("uv", "vt"), ("normals", "vn"):
        indices.append(np.zeros_like(shape.corners))
        if (values := looks.channels.get(name)) is not None:
            has = np.isfinite(values).all((1, 2))
            rows = values[has].reshape(-1, values.shape[2])
            numbers, first = number_rows(rows) if shape.faces is not None else (np.arange(len(rows)),) * 2
            indices[-1][has] = numbers.reshape(-1, values.shape[1]) + 1
            lines.append(_rows(keyword, rows[first]))
    if shape.faces is not None:
        for group, faces in _runs_of_faces(looks, np.stack(indices, axis=2)):
            lines += [f"o {' '.join(group.name.split())}\n"] * bool(group.name)
            lines += [f"usemtl {names[group.material]}\n", faces] if library else [faces]
    return "".join(lines).encode()


def _runs_of_faces(looks: Looks, indices: np.ndarray) -> Iterator[tuple[Group, str]]:
    """The lines of each run of faces with one group, from `indices` (F, 3, 3) in which 0 means none."""
    has = indices[:, 0] > 0
    starts = np.flatnonzero(np.diff(np.column_stack([looks.group, has]), axis=0, prepend=-1).any(1))
    for start, faces in zip(starts, np.split(indices, starts[1:]), strict=True):
        corner = "/".join("%d" * present for present in has[start].tolist()).rstrip("/")
        text = f"f {corner} {corner} {corner}\n" * len(faces) % tuple(faces[:, :, has[start]].ravel().tolist())
        yield looks.groups[looks.group[start]], text


def _rows(keyword: str, values: np.ndarray) -> str:
    """15 digits give back what a file held, without the parser's error in the last bits."""
    return (keyword + " %.15g" * values.shape[1] + "\n") * len(values) % tuple(values.ravel().tolist())
