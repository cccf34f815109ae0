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
_THINNEST = 0.06
_SOLID_WIDTH, _SOLID_THICKNESS = 0.36, 0.1  # a box past either is meant as it is, and a lesser one is a hedge
_LEAST_NEWS = 0.25  # a bar that stays this near to those farther out would only clutter them
_STRUT = 0.85  # a strut's thickness, as a share of its bar's
_STIFFNESS = 0.01  # the squared distance between contacts at which a graft stretches half of the way to both
_ROUNDS = 3


def bars(boxes: np.ndarray, body: Surface) -> Shape:
    """Bevelled bars in place of upright boxes (K, 8, 3). A slight box becomes a rail along its outer edge."""
    low, high = boxes.min(1), boxes.max(1)
    drawn: list[Shape] = []
    for n in np.argsort(-np.linalg.norm(body.closest((low + high) / 2)[0], axis=1)):
        size, centre = np.maximum(high[n] - low[n], _THINNEST), (high[n] + low[n]) / 2
        (length, width, thickness), (along, side, _) = np.sort(size)[::-1], np.eye(3)[np.argsort(-size)]
        ends = centre + along * [[-length / 2], [length / 2]]
        middle_line = np.linspace(ends[0], ends[1], 9)
        if drawn and Surface(join(drawn), 1000).tree.query(middle_line)[0].max() < _LEAST_NEWS:
            continue
        steps = body.closest(middle_line)[0] @ side
        inward, depth = side * np.copysign(1, steps.mean()), np.abs(steps).max()
        if width > _SOLID_WIDTH or thickness > _SOLID_THICKNESS:
            lacking = np.clip(depth + TOUCHING - width / 2, 0, width)
            drawn.append(sweep(ends + lacking / 2 * inward, width + lacking, thickness, PADDED, side))
        else:
            drawn += _rail(ends - (width - thickness) / 2 * inward, thickness, side, body)
    return attach(join(drawn), body)


def _rail(ends: np.ndarray, thickness: float, side: np.ndarray, body: Surface) -> list[Shape]:
    """A bar between `ends` (2, 3), each of which runs on into the body or gets a strut to it."""
    ends, struts, length = ends.copy(), [], np.linalg.norm(ends[1] - ends[0])
    for end, outward in zip(ends, (ends - ends[::-1]) / length, strict=True):
        setbacks = np.linspace(thickness / 2, length / 3, 12)
        spots = end - outward * setbacks[:, None]
        steps = body.closest(spots)[0]
        # A strut stands back from the end as far as it must to be square to the bar.
        ahead = steps @ outward
        best = 0 if ahead[0] > 0 else (np.abs(ahead) + 0.2 * setbacks).argmin()
        start, target = spots[best] + max(ahead[0], 0) * outward, spots[best] + steps[best]
        end[:] = start + thickness / 2 * outward
        if np.linalg.norm(target - start) > thickness / 2:
            struts.append(strut(start, target, _STRUT * thickness))
    return [sweep(ends, thickness, thickness, PADDED, side), *struts]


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
