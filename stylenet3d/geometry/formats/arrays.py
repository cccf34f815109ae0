"""Clouds in arrays, NPY files and text tables."""

import io
import re
from pathlib import Path

import numpy as np

from stylenet3d.geometry.looks import as_colours
from stylenet3d.geometry.shape import Shape, vertex_values, with_vertex_looks

_NAMED_CHANNELS = (("nx", "ny", "nz"), ("r", "g", "b"), ("red", "green", "blue"))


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
    with path.open("rb") as file:
        return points_of_array(np.lib.format.read_array(file, allow_pickle=False))


def encode_npy(shape: Shape) -> bytes:
    """`points`, followed by a cloud's normals and its colours, from 0 to 1, if it has them."""
    more = [vertex_values(shape, name) for name in ("normals", "colours") if shape.faces is None]
    np.save(file := io.BytesIO(), np.hstack([shape.points, *(values[:, :3] for values in more if values is not None)]))
    return file.getvalue()


def read_table(path: Path) -> Shape:
    """A point on each line, after any headings. Columns named x, y and z are taken, or else the first three."""
    lines = [line for line in path.read_text("utf-8-sig").splitlines() if line.strip(" \t,;")]
    separator = next((mark for mark in ";\t," if mark in lines[-1].strip()), None)
    if separator == "," and re.search(r"\d +-?\d", lines[-1]):
        raise ValueError("it has both commas and spaces between digits; write decimals with points")
    columns: list[int] = []
    for start, line in enumerate(lines):
        cells = [cell.strip(' "').lower() for cell in line.lstrip("/#").split(separator)]
        numeric = [bool(re.fullmatch(r"[-+.]*\d[-+.\de]*", cell)) for cell in cells]
        if {"x", "y", "z"} <= set(cells):
            columns = [cells.index(name) for name in _known_columns(cells)]
        elif len(cells) > max(columns or [2]) and line[0] != "#" and re.match(r"[-+.]*\d", cells[(columns or [0])[0]]):
            columns = columns or list(range(max(3, [*numeric[:10], False].index(False))))
            return points_of_array(
                np.loadtxt(lines[start:], comments=None, delimiter=separator, quotechar='"', usecols=columns, ndmin=2)
            )
    raise ValueError("no line has three numbers")
