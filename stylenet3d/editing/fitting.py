"""Making an added part meet the body."""

from dataclasses import replace

import numpy as np

from stylenet3d.editing.moving import moved
from stylenet3d.editing.struts import strut
from stylenet3d.editing.surface import TOUCHING, Surface, components, contacts
from stylenet3d.editing.topology import Topology
from stylenet3d.geometry import Shape, join
from stylenet3d.synthetic.solids import PADDED, sweep

_PART_SAMPLES, _NEAREST = 4000, 64
_THINNEST, _BOARD = 0.06, 0.2  # a box wider than a board needs no strut, and is moved to the body
_LEAST_NEWS = 0.25  # a bar that stays this near to those farther out would only clutter them
_STRUT = 0.85  # a strut's thickness, as a share of its bar's
_STIFFNESS = 0.01  # the squared distance between contacts at which a graft stretches half of the way to both
_ROUNDS = 3


def bars(boxes: np.ndarray, body: Surface) -> Shape:
    """Bevelled bars in place of upright boxes (K, 8, 3), each joined to the body at both ends."""
    low, high = boxes.min(1), boxes.max(1)
    drawn: list[Shape] = []
    for n in np.argsort(-np.linalg.norm(body.closest((low + high) / 2)[0], axis=1)):
        size, centre = np.maximum(high[n] - low[n], _THINNEST), (high[n] + low[n]) / 2
        (length, width, thickness), (along, side, _) = np.sort(size)[::-1], np.eye(3)[np.argsort(-size)]
        ends = centre + along * [[-length / 2], [length / 2]]
        others = [Surface(join(drawn), 1000)] if drawn else []
        if others and np.linalg.norm(others[0].closest(np.linspace(*ends, 5))[0], axis=1).max() < _LEAST_NEWS:
            continue
        for end, outward in zip(ends, (-along, along), strict=True):
            spots = end - outward * np.linspace(thickness / 2, length / 3, 12)[:, None]
            steps = np.array([surface.closest(spots)[0] for surface in (body, *others)])
            steps = steps[np.linalg.norm(steps, axis=2).argmin(0), np.arange(len(spots))]
            ahead, gaps = (
                steps @ outward,
                np.linalg.norm((steps - steps.clip(-size / 2, size / 2)) * (1 - along), axis=1),
            )
            if ahead[0] > 0:
                end[:] = spots[0] + (ahead[0] + thickness / 2) * outward
                spots[0], steps[0] = spots[0] + ahead[0] * outward, steps[0] - ahead[0] * outward
            # A strut stands back from the end as far as it must to be square to the bar.
            best = 0 if ahead[0] > 0 else int((np.abs(ahead) + 0.2 * np.abs((spots - end) @ outward)).argmin())
            if gaps[best] > 0 and width < _BOARD:
                drawn.append(strut(spots[best], spots[best] + steps[best], _STRUT * thickness))
        drawn.append(sweep(ends, width, thickness, PADDED, side))
    return attach(join(drawn), body)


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
    gaps, vertices = body.tree.query(points, eps=0.5)[0], part.vertices.copy()
    for own, own_points in _objects(part, points, faces):
        nearest = points[own_points][gaps[own_points].argsort()[:_NEAREST]] if own_points.any() else vertices[own]
        steps = body.closest(nearest)[0]
        vertices[own] += steps[np.linalg.norm(steps, axis=1).argmin()]
    return replace(part, vertices=vertices)


def _objects(mesh: Shape, points: np.ndarray, faces: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each set of pieces that touch: its vertices, as indices, and a mask of its samples `points` on `faces`."""
    topology = Topology(mesh)
    one_each = np.unique(topology.pieces, return_index=True)[1]
    everywhere = np.concatenate([points, mesh.vertices[mesh.corners[one_each]].mean(1)])
    touching = contacts(everywhere, np.concatenate([faces, one_each]))
    labels = components(len(mesh.corners), [topology.neighbours, touching])
    return [(np.unique(mesh.corners[labels == label]), labels[faces] == label) for label in range(labels.max() + 1)]
