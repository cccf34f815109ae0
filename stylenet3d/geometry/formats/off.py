"""OFF meshes. trimesh fans their polygons and reads cut files in part, and Open3D refuses ModelNet's headers."""

import re
from itertools import islice
from pathlib import Path

import numpy as np

from stylenet3d.geometry.formats.limits import CUT_SHORT, check_size
from stylenet3d.geometry.formats.polygons import triangulate
from stylenet3d.geometry.looks import as_colours
from stylenet3d.geometry.shape import Shape, with_vertex_looks

_HEADER = re.compile(r"\s*(?:ST)?(C?)(N?)OFF\s*(\d+)\s+(\d+).*")


def read_off(path: Path) -> Shape:
    """The mesh, with its vertices' colours."""
    text = re.sub("#.*", "", path.read_text("utf-8-sig", errors="replace"))
    if not (header := _HEADER.match(text)):
        raise ValueError("it does not start with OFF and its counts")
    point_count, polygon_count = int(header[3]), int(header[4])
    check_size(triangles=polygon_count, points=point_count)
    lines = list(filter(str.strip, text[header.end() :].splitlines()))
    if len(lines) < point_count + polygon_count:
        raise ValueError(CUT_SHORT)
    rows, faces = np.loadtxt(lines[:point_count], ndmin=2) if point_count else np.zeros((0, 3)), None
    if polygon_count:
        sizes, corners = [], list[str]()
        for size, *rest in map(str.split, islice(lines, point_count, point_count + polygon_count)):
            sizes.append(int(size))
            corners += rest[: sizes[-1]]  # a colour may follow
        if len(corners) < sum(sizes):
            raise ValueError(CUT_SHORT)
        indices = np.array(corners, int)
        faces = indices[triangulate(rows[:, :3], indices, np.array(sizes))[0]]
    colours = rows[:, 6 if header[2] else 3 :][:, :4]
    has_colours = header[1] and colours.shape[1] >= 3
    return with_vertex_looks(rows[:, :3], faces, colours=as_colours(colours) if has_colours else None)
