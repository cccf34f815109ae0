"""Giving an added part the looks of the body."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from stylenet3d.editing.surface import Surface
from stylenet3d.geometry import Shape
from stylenet3d.geometry.looks import Group, Looks
from stylenet3d.geometry.shape import box_projection

_NEIGHBOURS, _VOTERS, _WITNESSES = 8, 600, 6000
_PATCH = 0.07  # the radius within which a surface is judged thin or broad


def painted(part: Shape, body: Surface) -> Shape:
    """The mesh `part` in the material of the mesh `body`'s nearby surface, unless it has materials of its own.

    Surface that is as thin as the part counts most, so a bar matches a frame and not the cushion on it.
    """
    own, looks = part.looks_or_plain, body.shape.looks
    if looks is None or "colours" in own.channels or any(group.material for group in own.groups):
        return part
    added, faces = Surface(part, _VOTERS), body.elements[:_VOTERS]
    likeness = np.exp(-4 * np.abs(_broadness(body) - np.median(_broadness(added))))
    votes = np.bincount(looks.group[faces], likeness / (0.2 + added.tree.query(body.tree.data[:_VOTERS])[0]) ** 2)
    near = np.unique(faces[looks.group[faces] == votes.argmax()])
    donor, channels = near[body.shape.face_areas[near].argmax()], {}
    for name, values in looks.channels.items():
        if name == "colours":
            channels[name] = np.broadcast_to(np.median(values[near], axis=(0, 1)), (len(part.corners), 3, 4))
        elif name != "normals":
            channels[name] = _projected(part, values[donor], body.shape.face_areas[donor])
    group = Group("added", looks.groups[votes.argmax()].material)
    return replace(part, looks=Looks(np.zeros(len(part.corners), int), (group,), channels))


def _broadness(surface: Surface) -> np.ndarray:
    """The length (_VOTERS,) of the mean normal round the first samples: 1 on a broad face, and 0 on a thin bar."""
    points, normals = surface.tree.data[:_WITNESSES], surface.shape.face_normals[surface.elements[:_WITNESSES]]
    is_near = cdist(points[:_VOTERS], points) < _PATCH
    return np.linalg.norm(is_near @ normals, axis=1) / is_near.sum(1)


def _projected(part: Shape, triangle: np.ndarray, area: float) -> np.ndarray:
    """UVs (F, 3, 2) in the circle inside a body face's UV `triangle` (3, 2), since the rest may be an atlas."""
    opposite = np.linalg.norm(np.roll(triangle, 1, axis=0) - np.roll(triangle, 2, axis=0), axis=1) + 1e-12
    (ax, ay), (bx, by) = triangle[1:] - triangle[0]
    uv_area = abs(ax * by - ay * bx) / 2
    scale = min(np.sqrt(uv_area / area), 2 * uv_area / opposite.sum() / part.bounding_ball[1])
    return opposite @ triangle / opposite.sum() + scale * box_projection(part)


def as_points(part: Shape, body: Surface) -> Shape:
    """The mesh `part` as points, with the density, the colours and, if it has any, normals like the cloud `body`."""
    cloud, tree = body.shape, body.tree
    reach = tree.query(tree.data[:2000], min(_NEIGHBOURS + 1, tree.n))[0][:, -1]
    density = _NEIGHBOURS / (np.pi * np.median(reach) ** 2 + 1e-12) * len(cloud.vertices) / tree.n
    points, faces = part.sample_elements(int(np.clip(density * part.face_areas.sum(), 1, len(cloud.vertices))))
    if cloud.looks is None:
        return Shape(points)
    nearest = cloud.looks.take(body.closest(points)[1])
    return Shape(points, None, nearest.with_channels(normals=part.face_normals[faces, None]))
