"""Making an added part meet the body."""

from dataclasses import replace

import numpy as np

from stylenet3d.editing.moving import moved
from stylenet3d.editing.surface import TOUCHING, Surface, components, contacts
from stylenet3d.editing.topology import Topology
from stylenet3d.geometry import Shape, join
from stylenet3d.geometry.looks import unit
from stylenet3d.synthetic.solids import PADDED, sweep

_PART_SAMPLES = 4000
_REACH = 0.16  # a bar that ends this near to something was meant to meet it
_SUNK = 0.012  # how far it goes in
_LEAST_BAR = 0.09
_STIFFNESS = 0.01  # the squared distance between contacts at which a graft stretches half of the way to both
_ROUNDS = 3


def bars(boxes: np.ndarray, body: Surface) -> Shape:
    """Bevelled bars in place of boxes (K, 8, 3), each lengthened to meet the body or the bar that it ends near."""
    edges = boxes[:, [4, 2, 1]] - boxes[:, :1]
    edges = np.take_along_axis(edges, np.argsort(-np.linalg.norm(edges, axis=2))[..., None], axis=1)
    sizes, ends = np.linalg.norm(edges, axis=2), boxes.mean(1)[:, None] + edges[:, :1] * [[-0.5], [0.5]]

    def bar(n: int) -> Shape:
        return sweep(ends[n], sizes[n, 1], sizes[n, 2], PADDED, side=unit(edges[n, 1]))

    wanted = np.flatnonzero(sizes[:, 0] >= min(_LEAST_BAR, sizes[:, 0].max())).tolist()
    drawn = {n: bar(n) for n in wanted}
    for n in wanted:
        others = [Surface(join([drawn[m] for m in wanted if m != n]), 1000)] if len(wanted) > 1 else []
        for end, outward in zip(ends[n], unit(edges[n, :1]) * [[-1], [1]], strict=True):
            steps = [surface.closest(end[None])[0][0] for surface in (body, *others)]
            # What lies behind an end is where the bar already passes.
            ahead = [step for step in steps if step @ outward > -sizes[n, 2] and np.linalg.norm(step) < _REACH]
            if ahead:
                along = max(ahead[0] @ outward, 0)
                across = ahead[0] - ahead[0] @ outward * outward
                slack = np.linalg.norm(across) - sizes[n, 2] / 4
                end += (along + _SUNK) * outward + unit(across) * max(slack, 0) * (sizes[n, 1] < _REACH)
    return attach(join([bar(n) for n in wanted]), body)


def graft(part: Shape, donor: Surface, scale: np.ndarray, shift: np.ndarray, body: Surface) -> Shape:
    """The mesh `part` of a `donor`, scaled (3,) and shifted (3,), and then stretched to touch `body` as it did that."""
    points, faces = part.sample_elements(_PART_SAMPLES)
    old_steps = donor.closest(points)[0]
    in_contact = np.linalg.norm(old_steps, axis=1) < TOUCHING / 2
    points, vertices = points * scale + shift, part.vertices * scale + shift
    for own, own_points in _objects(part, points, faces):
        anchors, gaps = points[own_points & in_contact], old_steps[own_points & in_contact]
        for _ in range(_ROUNDS * (len(anchors) > 0)):
            steps, centre = body.closest(anchors)[0] - gaps, anchors.mean(0)
            arms = anchors - centre
            # Each axis is scaled on its own, so upright and level faces stay so.
            stretch = np.clip((arms * steps).mean(0) / (arms.var(0) + _STIFFNESS), -0.2, 0.2)
            anchors = anchors + steps.mean(0) + stretch * arms
            vertices[own] += steps.mean(0) + stretch * (vertices[own] - centre)
    return attach(moved(part, vertices), body)


def attach(part: Shape, body: Surface) -> Shape:
    """The mesh `part`, with each of its objects moved by the least that makes it touch `body`."""
    points, faces = part.sample_elements(_PART_SAMPLES)
    steps, vertices = body.closest(points)[0], part.vertices.copy()
    for own, own_points in _objects(part, points, faces):
        own_steps = steps[own_points] if own_points.any() else body.closest(vertices[own])[0]
        vertices[own] += own_steps[np.linalg.norm(own_steps, axis=1).argmin()]
    return replace(part, vertices=vertices)


def _objects(mesh: Shape, points: np.ndarray, faces: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each set of pieces that touch: its vertices, as indices, and a mask of its samples `points` on `faces`."""
    topology = Topology(mesh)
    one_each = np.unique(topology.pieces, return_index=True)[1]
    everywhere = np.concatenate([points, mesh.vertices[mesh.corners[one_each]].mean(1)])
    touching = contacts(everywhere, np.concatenate([faces, one_each]))
    labels = components(len(mesh.corners), [topology.neighbours, touching])
    return [(np.unique(mesh.corners[labels == label]), labels[faces] == label) for label in range(labels.max() + 1)]
