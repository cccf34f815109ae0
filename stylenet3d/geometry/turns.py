"""The 24 ways to stand a shape on the axes. Each is a matrix (3, 3) whose rows are its side, up and front."""

from dataclasses import replace

import numpy as np

from stylenet3d.errors import InputError
from stylenet3d.geometry.shape import Shape

AXES = {"+y": (0, 1, 0), "+z": (0, 0, 1), "+x": (1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1), "-x": (-1, 0, 0)}
# Y up and facing +Z, which changes nothing, comes first.
NAMES = [(up, front) for up in AXES for front in AXES if up[1] != front[1]]
TURNS = np.array([[np.cross(AXES[up], AXES[front]), AXES[up], AXES[front]] for up, front in NAMES], float)


def allowed_turns(up: str | None, front: str | None) -> list[int]:
    """Positions in `TURNS` that agree with the axes that are given, as in "z" or "-y"."""
    given = [axis and axis.lower().rjust(2, "+") for axis in (up, front)]
    turns = [
        n for n, names in enumerate(NAMES) if all(axis in (None, own) for axis, own in zip(given, names, strict=True))
    ]
    if not turns:
        raise InputError(f"up ({up}) and front ({front}) must be two different axes of x, y, z, -x, -y and -z")
    return turns


def describe(turn: int) -> str:
    """How a shape lies that needs this turn."""
    return "{} up and facing {}".format(*map(str.upper, NAMES[turn]))


def turned(shape: Shape, turn: int, back: bool = False) -> Shape:
    """`shape` stood upright or, with `back`, an upright shape put back. Coordinates only swap, so none is rounded."""
    if turn == 0:
        return shape
    matrix, looks = TURNS[turn] if back else TURNS[turn].T, shape.looks
    if looks is not None and "normals" in looks.channels:
        looks = looks.with_channels(normals=looks.channels["normals"] @ matrix)
    return replace(shape, vertices=shape.vertices @ matrix, looks=looks)
