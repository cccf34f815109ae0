"""Holding on to what a removed part used to carry."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from stylenet3d.editing.painting import painted
from stylenet3d.editing.surface import Surface
from stylenet3d.editing.topology import Topology
from stylenet3d.geometry import Shape, join
from stylenet3d.geometry.looks import unit
from stylenet3d.synthetic.solids import PADDED, sweep

_WIDTH, _SUNK = 0.06, 0.015
_CENTRING = 0.5  # a strut may be this much longer for each unit that it comes nearer to the loose part's middle


def strut(start: np.ndarray, end: np.ndarray, width: float) -> Shape:
    """A bevelled bar that goes a little past both points (3,)."""
    along = unit(end - start)
    return sweep([start - _SUNK * along, end + _SUNK * along], width, width, PADDED, np.eye(3)[np.abs(along).argmin()])


def with_struts(mesh: Shape, loose_faces: np.ndarray, is_one_surface: bool) -> Shape:
    """`mesh` with a strut from the piece of each of `loose_faces` to the other pieces.

    Where the mesh `is_one_surface`, a strut is a tube between two of its triangles, which keeps it so.
    """
    pieces, unit_mesh = Topology(mesh).pieces, mesh.normalised()
    points, faces = unit_mesh.sample_elements(8000)
    is_held = ~np.isin(pieces[faces], pieces[loose_faces])
    if not is_held.any():
        return mesh
    held, spans = np.flatnonzero(is_held), []
    tree = KDTree(points[held])
    for own in filter(len, (np.flatnonzero(pieces[faces] == piece) for piece in np.unique(pieces[loose_faces]))):
        gaps, nearest = tree.query(points[own])
        best = (gaps + _CENTRING * np.linalg.norm(points[own] - points[own].mean(0), axis=1)).argmin()
        spans.append([own[best], held[nearest[best]]])
    if not spans:
        return mesh
    if is_one_surface:
        return _with_tubes(mesh, faces[spans])
    bars = [strut(start, end, _WIDTH) for start, end in points[spans]]
    return join([mesh, painted(join(bars), Surface(unit_mesh)).placed_like(mesh)])


def _with_tubes(mesh: Shape, pairs: np.ndarray) -> Shape:
    """Six triangles in place of each of the `pairs` (K, 2) of faces. Tubes that would share a face are left out."""
    pairs = pairs[np.unique(pairs[:, 1], return_index=True)[1]]
    tubes = []
    for near, far in mesh.corners[pairs]:
        turns = np.array([np.roll(far[::-1], turn) for turn in range(3)])
        far = turns[np.square(mesh.vertices[turns] - mesh.vertices[near]).sum((1, 2)).argmin()]
        after, far_after = np.roll(near, -1), np.roll(far, -1)
        tubes += [np.column_stack([near, after, far_after]), np.column_stack([near, far_after, far])]
    kept = np.delete(np.arange(len(mesh.corners)), pairs.ravel())
    looks = mesh.looks and mesh.looks.take(np.concatenate([kept, np.repeat(pairs[:, 0], 6)]))
    return replace(mesh, faces=np.concatenate([mesh.corners[kept], *tubes]), looks=looks)
