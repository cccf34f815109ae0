"""Deforming meshes that are all poses of one template, as bodies from one rig are.

Their vertices correspond, so the difference of the domains' mean shapes is the deformation. That recovers movement
along the surface, which no critic of unordered points can see.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape
from stylenet3d.geometry.rows import number_rows

_HELD_SHAPES, _HELD_VERTICES = 250, 5_000_000  # of each domain, from which the variety of poses is estimated
_MODES, _PATCHES = 200, 40
_TURN_DOUBT = 0.2  # the variance of a patch's turn, for each unit of its squared strain
_ANCHOR = 1e-4


@dataclass(frozen=True)
class Morph:
    """A deformation between two domains of one template mesh.

    Attributes:
        welded: For each of the template's vertices, its row in the other arrays. Copies along seams share one.
        edges: The template's edges (E, 2).
        means: Each domain's mean shape (2, V, 3).
        step: The displacement (V, 3) from the first domain to the second, in the mean pose.
        proportions: Each domain's mean `_proportions` (2, E).
    """

    welded: np.ndarray
    edges: np.ndarray
    means: np.ndarray
    step: np.ndarray
    proportions: np.ndarray

    def displacement(self, shape: Shape, target: int) -> np.ndarray:
        """How far each vertex of `shape` moves to join the domain `target`. A member of it stays."""
        if not _fits(shape, self.welded, self.edges):
            raise InputError(
                f"{shape.name}: is not the template mesh of {len(self.welded)} vertices that this model morphs;"
                " train with --model.operation deform to restyle any shape"
            )
        vertices = _weld(shape, self.welded)
        if np.square(self.proportions - _proportions(vertices, self.edges)).sum(1).argmin() == target:
            return np.zeros_like(shape.vertices)
        mean, step, differences = self.means[1 - target], self.step * (2 * target - 1), self._differences
        own, usual, incident = differences @ vertices, differences @ mean, abs(differences)

        def nearby(values: np.ndarray, rings: int) -> np.ndarray:
            """Sums (V, ...) round each vertex of the edges' `values` (E, ...)."""
            return incident.T @ (incident @ nearby(values, rings - 1) if rings else values)

        # The step turns and scales with the surface round it, at each edge, and loosely at each vertex too.
        turns = _rotation(nearby((own[:, :, None] * usual[:, None]).reshape(-1, 9), 1).reshape(-1, 3, 3))
        own_size, usual_size = (nearby(np.square(x).sum(1), 4) for x in (own, usual))
        turns *= np.sqrt(own_size / (usual_size + 1e-300))[:, None, None]
        changes = np.einsum("eij,ej->ei", turns[self.edges].mean(1), differences @ step)
        anchor = np.einsum("vij,vj->vi", turns, step)
        return self._solver.solve(differences.T @ changes + _ANCHOR * anchor)[self.welded]

    @cached_property
    def _differences(self) -> sparse.csr_array:
        count = len(self.edges)
        return sparse.csr_array(
            (np.tile([1.0, -1.0], count), (np.arange(count).repeat(2), self.edges.ravel())), (count, len(self.step))
        )

    @cached_property
    def _solver(self) -> SuperLU:
        return splu((self._differences.T @ self._differences + _ANCHOR * sparse.eye_array(len(self.step))).tocsc())


def fit_morph(domains: Sequence[Callable[[], Iterator[Shape]]]) -> Morph | None:
    """The morph between two domains, each given as a way to read its shapes, if they all share one template."""
    template = next(domains[0]())
    if template.faces is None:
        return None
    welded = number_rows(template.vertices)[0]
    edges, reference = _edges(welded[template.faces]), _weld(template, welded)
    if not all(_fits(shape, welded, edges) for shapes in domains for shape in shapes()):
        return None
    count = min(_HELD_SHAPES, max(2, _HELD_VERTICES // len(reference)))
    trial = [_weld(shape, welded) for shape in islice(domains[0](), 32)]
    # Shapes that already share a frame are left in it, since aligning them would hide part of the deformation.
    is_scattered = np.var(trial, axis=0).sum() > 4 * np.var([_aligned(x, reference) for x in trial], axis=0).sum()

    means, proportions, spreads = [], [], []
    for shapes in domains:
        stream = (_aligned(x, reference) if is_scattered else x for x in (_weld(s, welded) for s in shapes()))
        held = np.array(list(islice(stream, count)))
        total, lengths, seen = np.zeros_like(reference), np.zeros(len(edges)), 0
        for vertices in chain(held, stream):
            total, lengths, seen = total + vertices, lengths + _proportions(vertices, edges), seen + 1
        means.append(total / seen)
        proportions.append(lengths / seen)
        spreads.append(((held - means[-1]) / np.sqrt(len(held) * seen)).astype(np.float32))
    step = _without_pose(means[1] - means[0], means[0], np.concatenate(spreads))
    return Morph(welded, edges, np.array(means), step, np.array(proportions))


def _without_pose(step: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """`step` (V, 3) less the part that comes from the domains' mean poses differing by chance.

    The outer products of `spread` (S, V, 3) sum to that part's covariance. A change of build hardly turns a limb, so
    the turns of large patches show how much of it there is.
    """
    flat = spread.reshape(len(spread), -1)
    modes = (np.linalg.eigh(flat @ flat.T)[1][:, -_MODES:].T @ flat).reshape(-1, len(mean), 3)
    distances = [np.linalg.norm(mean - mean[0], axis=1)]
    for _ in range(_PATCHES - 1):
        distances.append(np.linalg.norm(mean - mean[np.min(distances, axis=0).argmax()], axis=1))
    nearest = np.argmin(distances, axis=0)
    patches = [nearest == number for number in np.flatnonzero(np.bincount(nearest) >= 6)]
    if not patches:
        return step

    def turns_and_strains(steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        turns, strains = [], []
        for patch in patches:
            arms, moves = mean[patch] - mean[patch].mean(0), steps[:, patch] - steps[:, patch].mean(1, keepdims=True)
            size = np.square(arms).sum()
            turns.append(np.cross(arms, moves).sum(1) @ np.linalg.pinv(size * np.eye(3) - arms.T @ arms))
            strains.append(np.square(moves[0] - np.cross(turns[-1][0], arms)).sum() / size)
        return np.hstack(turns), np.repeat(strains, 3)

    effects, ((observed,), strains) = turns_and_strains(modes)[0], turns_and_strains(step[None])
    weighted = effects / (_TURN_DOUBT * strains + 1e-6)
    return step - np.tensordot(
        np.linalg.solve(weighted @ effects.T + np.eye(len(modes)), weighted @ observed), modes, 1
    )


def _edges(faces: np.ndarray) -> np.ndarray:
    sides = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    return sides[number_rows(sides)[1]]


def _fits(shape: Shape, welded: np.ndarray, edges: np.ndarray) -> bool:
    """Whether `shape` is the template. Its quads may have been split along their other diagonals."""
    if shape.faces is None or len(shape.vertices) != len(welded):
        return False
    some = _edges(welded[shape.faces[:: 1 + len(shape.faces) // 500]])
    return bool(np.isin(some @ [len(welded), 1], edges @ [len(welded), 1]).mean() > 0.6)


def _weld(shape: Shape, welded: np.ndarray) -> np.ndarray:
    vertices = np.empty((welded.max() + 1, 3))
    vertices[welded] = shape.vertices
    return vertices


def _proportions(vertices: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The edges' lengths (E,) over their mean, which pose and units hardly change."""
    lengths = np.linalg.norm(vertices[edges[:, 0]] - vertices[edges[:, 1]], axis=1)
    return lengths / lengths.mean()


def _rotation(matrices: np.ndarray) -> np.ndarray:
    """The rotation nearest to each of `matrices` (..., 3, 3)."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return left @ right


def _aligned(vertices: np.ndarray, reference: np.ndarray) -> np.ndarray:
    centred = vertices - vertices.mean(0)
    return centred @ _rotation(centred.T @ reference) * np.sqrt(reference.var(0).sum() / centred.var(0).sum())
