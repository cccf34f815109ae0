"""Clouds in arrays, NumPy files and text tables."""

import io
import re
from itertools import chain, islice
from pathlib import Path

import numpy as np

from stylenet3d.geometry.formats.limits import CUT_SHORT, check_size
from stylenet3d.geometry.looks import as_colours
from stylenet3d.geometry.shape import Shape, vertex_values, with_vertex_looks

_NAMED_CHANNELS = (("nx", "ny", "nz"), ("r", "g", "b"), ("red", "green", "blue"))
_POINT_KEYS = ("points", "xyz", "vertices", "pos")
_HEAD_LINES = 1000


def points_of_array(array: np.ndarray) -> Shape:
    """The cloud in rows that start with x, y and z, or in records with those fields."""
    if array.dtype.names:
        array = np.stack([array[name].ravel() for name in _known_columns(array.dtype.names)], axis=1)
    # The bound on columns keeps a channels-first (3, N) array from passing as three points.
    if array.ndim != 2 or not 3 <= array.shape[1] <= 16 or array.dtype.kind not in "fiu":
        raise ValueError(f"expected numbers of shape (N, 3), not {array.dtype} of shape {array.shape}")
    channels = {}
    # Further columns come in threes, after one of intensity if there is one over.
    for start in range(3 + array.shape[1] % 3, array.shape[1] * (array.shape[1] % 3 < 2), 3):
        values = array[:, start : start + 3].astype(float)
        if np.mean(np.abs(np.linalg.norm(values, axis=1) - 1) < 0.01) > 0.9 and "normals" not in channels:
            channels["normals"] = values
        elif ((values >= 0) & (values <= 255)).all():
            channels["colours"] = as_colours(values)
    return with_vertex_looks(array[:, :3], None, None, **channels)


def _known_columns(names: tuple[str, ...] | list[str]) -> list[str]:
    return [*"xyz", *(name for channel in _NAMED_CHANNELS if set(channel) <= set(names) for name in channel)]


def read_npy(path: Path) -> Shape:
    array = np.lib.format.open_memmap(path, "r")  # never unpickles, and checks the header against the file's size
    check_size(points=array.size if array.dtype.names else array.size // array.shape[-1])
    return points_of_array(array)


def read_npz(path: Path) -> Shape:
    """The array with a usual name for points, or else the only one that could be points."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        assert archive.zip is not None
        check_size(sum(entry.file_size for entry in archive.zip.infolist()))
        keys = [key for key in _POINT_KEYS if key in archive][:1] or [key for key in archive if archive[key].ndim == 2]
        if len(keys) != 1:
            raise ValueError(f"of its arrays {', '.join(archive)}, name the one with the points 'points'")
        cloud = points_of_array(archive[keys[0]])
        given = {"normals": archive.get("normals"), "colours": archive.get("colors")}
    more = {name: x for name, x in given.items() if x is not None and x.shape == cloud.vertices.shape}
    more |= {"colours": as_colours(more["colours"])} if "colours" in more else {}
    return with_vertex_looks(cloud.vertices, None, None, **more) if more else cloud


def encode_npy(shape: Shape) -> bytes:
    """`points`, followed by a cloud's normals and its colours, from 0 to 1, if it has them."""
    more = [vertex_values(shape, name) for name in ("normals", "colours") if shape.faces is None]
    np.save(file := io.BytesIO(), np.hstack([shape.points, *(values[:, :3] for values in more if values is not None)]))
    return file.getvalue()


def read_table(path: Path) -> Shape:
    """A point on each line, after any headings. Columns named x, y and z are taken, or else the first three."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        filled = (line for line in file if line.strip(" \t,;\n"))
        head = [line.rstrip("\n") for line in islice(filled, _HEAD_LINES)]
        start, separator, columns = _layout(head)
        rows = np.loadtxt(chain(head[start:], filled), delimiter=separator, quotechar='"', usecols=columns, ndmin=2)
    if (
        path.suffix.lower() == ".pts"
        and start
        and head[start - 1].strip().isdigit()
        and int(head[start - 1]) > len(rows)
    ):
        raise ValueError(CUT_SHORT)
    return points_of_array(rows)


def _layout(lines: list[str]) -> tuple[int, str | None, list[int]]:
    """The first row of numbers in a table's leading `lines`, its separator, and the columns to read."""
    last = next((line.strip() for line in reversed(lines) if not line.startswith("#")), "")
    separator = next((mark for mark in ";\t," if mark in last), None)
    if separator == "," and re.search(r"\d +-?\d", last):
        raise ValueError("it has both commas and spaces between digits; write decimals with points")
    columns: list[int] = []
    for start, line in enumerate(lines):
        cells = [cell.strip(' "').lower() for cell in line.lstrip("/#").split(separator)]
        numeric = [bool(re.fullmatch(r"[-+.]*\d[-+.\de]*|nan", cell)) for cell in cells]
        if {"x", "y", "z"} <= set(cells):
            columns = [cells.index(name) for name in _known_columns(cells)]
        elif (
            len(cells) > max(columns or [2])
            and line[0] != "#"
            and any(re.match(r"[-+.]*\d|nan", cells[column]) for column in columns or [0])
        ):
            columns = columns or list(range(max(3, [*numeric[:10], False].index(False))))
            return start, separator, columns
    raise ValueError("no line has three numbers")
