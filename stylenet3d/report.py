"""A web page that sets results beside their inputs, and highlights what changed."""

from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from stylenet3d.editing.surface import Surface
from stylenet3d.files import replacing
from stylenet3d.geometry import Shape, web
from stylenet3d.geometry.looks import GAMMA, Looks

_UNCHANGED, _TAKEN, _NEW = np.array([[0.72, 0.74, 0.77, 1], [0.88, 0.22, 0.18, 1], [0.08, 0.66, 0.46, 1]]) ** GAMMA
_SAME, _FAR = 1e-5, 0.1  # distances in the unit ball
_MOST_ROWS, _MOST_CHARACTERS = 100, 2 * 10**8  # past these, browsers crawl


class ReportPage:
    """Collects a row of linked views for each content."""

    def __init__(self, title: str) -> None:
        self.title, self.rows, self.offered = title, list[str](), 0

    def add(self, name: str, content: Shape, style: Shape | None, results: list[Shape]) -> None:
        """Add a row, unless the page is full. `results` lie in the coordinates of `content`."""
        self.offered += 1
        if len(self.rows) >= _MOST_ROWS or sum(map(len, self.rows)) > _MOST_CHARACTERS:
            return
        before, made = content.normalised(), [result.normalised(like=content) for result in results]
        views = [web.View("content", before, _highlighted(before, made[0], _TAKEN) if made else None)]
        views += [web.View("style", style.normalised())] if style else []
        for number, after in enumerate(made):
            views.append(
                web.View(f"result {number}" if made[1:] else "result", after, _highlighted(after, before, _NEW))
            )
        self.rows.append(web.row(name, views))

    def save(self, path: Path) -> None:
        shown = f" (the first {len(self.rows)} of {self.offered})" * (len(self.rows) < self.offered)
        with replacing(path) as scratch:
            scratch.write_text(web.page(self.title + shown, self.rows), "utf-8", errors="replace")


def change(shape: Shape, other: Shape) -> np.ndarray:
    """How much (E,), from 0 to 1, each face or point of `shape` differs from `other`. Both lie in the unit ball."""
    centres, others = (x.vertices[x.corners].mean(1) for x in (shape, other))
    is_kept = np.isfinite(KDTree(others).query(centres, distance_upper_bound=_SAME)[0])
    if is_kept.mean() > 0.1:  # an edit
        return 1.0 - is_kept
    if shape.faces is not None and np.array_equal(shape.faces, other.corners):  # a deformation
        moves = np.linalg.norm(centres - others, axis=1)
        return moves / moves.max()
    return np.minimum(np.linalg.norm(Surface(other).closest(centres)[0], axis=1) / _FAR, 1)


def _highlighted(shape: Shape, other: Shape, colour: np.ndarray) -> Shape:
    colours = _UNCHANGED + change(shape, other)[:, None, None] * (colour - _UNCHANGED)
    channels = {"colours": np.broadcast_to(colours, (*shape.corners.shape, 4))}
    return Shape(shape.vertices, shape.faces, Looks(np.zeros(len(colours), int), channels=channels))
