"""From a soft mask over space to the faces, or the points, that go."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow
from scipy.spatial import KDTree

from stylenet3d.editing.surface import SAMPLES, components, contacts
from stylenet3d.editing.topology import Topology
from stylenet3d.geometry import Shape
from stylenet3d.geometry.rows import number_rows

Mask = Callable[[np.ndarray], np.ndarray]  # points (N, 3) to the chance (N,) that each goes

_THRESHOLD = 0.3  # the mask is soft at joints, and a stump is worse than a close cut
_CUT_COST = 0.05  # a cut across flat surface costs as much as mislabelling a strip this wide
_CONCAVE_COST, _CONVEX_COST = 0.1, 0.6  # at a right angle, as shares of that
_MASKED = 2**13  # samples on which the mask is evaluated. Other spots take the nearest one's value
_MOST_NODES = 12_000
_WHOLE_PIECE = 0.6  # a piece that loses this share of its area goes whole
_SKIN = 0.6  # a cut whose cap would have this share of the area that it removes achieves nothing
_SPECK, _CRUMB = 0.003, 0.012  # shares of the area: too little to be a part, and too little to be missed


def select_points(cloud: Shape, mask: Mask) -> np.ndarray:
    """Which points (N,) of a normalised cloud go. Each takes the mean of the mask round it."""
    points = cloud.sample(min(len(cloud.vertices), _MASKED))
    tree = KDTree(points)
    chance = mask(points)[tree.query(points, list(range(1, 1 + min(6, len(points)))))[1]].mean(1)
    return (chance > 0.5)[tree.query(cloud.vertices, workers=-1)[1]]


def select_faces(mesh: Shape, topology: Topology, mask: Mask) -> tuple[np.ndarray, np.ndarray]:
    """Which faces (F,) of a normalised mesh go: whole pieces where possible, and else up to creases.

    Also gives one face of each remnant that this sets loose, and that is too large to go as a crumb.
    """
    points, faces = mesh.sample_elements(SAMPLES)
    unsampled = np.flatnonzero(np.bincount(faces, minlength=len(mesh.corners)) == 0)
    centres = mesh.vertices[mesh.corners[unsampled]].mean(1)
    every_face = np.concatenate([faces, unsampled])
    nearest = KDTree(points[:_MASKED], balanced_tree=False).query(np.concatenate([points, centres]), workers=-1)[1]
    chance = np.bincount(every_face, mask(points[:_MASKED])[nearest]) / np.bincount(every_face)

    goes = _cheapest_cut(mesh, topology, chance)
    goes |= _mean_by(topology.pieces, goes, mesh.face_areas) > _WHOLE_PIECE
    goes &= ~_is_skin(mesh, topology, goes)
    # Pieces too small for a sample are stood for by one face each.
    small = np.unique(topology.pieces[unsampled], return_index=True)[1]
    touching = contacts(np.concatenate([points, centres[small]]), np.concatenate([faces, unsampled[small]]))
    touching = touching[np.not_equal(*topology.pieces[touching.T])]
    return _without_scraps(topology, goes, touching, mesh.face_areas / mesh.face_areas.sum(), chance)


def _cheapest_cut(mesh: Shape, topology: Topology, chance: np.ndarray) -> np.ndarray:
    """The labels (F,) with the least disagreement with `chance` (F,) by area, plus the cost of their border."""
    gain = mesh.face_areas * (chance - _THRESHOLD)
    nodes = _merged_faces(mesh, topology, chance)
    gain, (first, second) = np.bincount(nodes, gain), nodes[topology.neighbours.T]
    source, sink, every = len(gain), len(gain) + 1, np.arange(len(gain))
    apart = first != second
    first, second, costs = first[apart], second[apart], _edge_costs(mesh, topology.sides[apart])
    tails = np.concatenate([first, second, np.where(gain > 0, source, every)])
    heads = np.concatenate([second, first, np.where(gain > 0, every, sink)])
    weights = np.concatenate([costs, costs, np.abs(gain)])
    # SciPy's flows are 32-bit integers.
    graph = csr_array((np.ceil(weights * 2**29 / weights.sum()).astype(np.int32), (tails, heads)), (sink + 1,) * 2)
    residual = graph - maximum_flow(graph, source, sink).flow
    return np.isin(nodes, breadth_first_order(residual > 0, source, return_predecessors=False))


def _merged_faces(mesh: Shape, topology: Topology, chance: np.ndarray) -> np.ndarray:
    """A node (F,) for each face. On a dense mesh, neighbours that are alike in place, normal and chance share one."""
    if len(chance) <= _MOST_NODES:
        return np.arange(len(chance))
    cells = np.column_stack([16 * mesh.vertices[mesh.corners[:, 0]], 1.2 * mesh.face_normals, 3 * chance]).round()
    kinds = number_rows(cells)[0]
    return components(len(chance), [topology.neighbours[np.equal(*kinds[topology.neighbours.T])]])


def _edge_costs(mesh: Shape, sides: np.ndarray) -> np.ndarray:
    (face, other), corner = sides.T // 3, sides[:, 0] % 3
    along = mesh.vertices[mesh.corners[face, (corner + 1) % 3]] - mesh.vertices[mesh.corners[face, corner]]
    normal, other_normal = mesh.face_normals[face], mesh.face_normals[other]
    sharpness = np.sqrt(1 - np.clip((normal * other_normal).sum(1), 0, 1))
    is_convex = (np.cross(normal, other_normal) * along).sum(1) > 0
    return _CUT_COST * np.linalg.norm(along, axis=1) * np.where(is_convex, _CONVEX_COST, _CONCAVE_COST) ** sharpness


def _is_skin(mesh: Shape, topology: Topology, goes: np.ndarray) -> np.ndarray:
    """Faces (F,) in a flat region of a larger piece. The length of a region's mean normal is its cap's share."""
    regions, areas = topology.regions(goes), mesh.face_areas
    flatness = np.linalg.norm([_mean_by(regions, axis, areas) for axis in mesh.face_normals.T], axis=0)
    return (flatness > _SKIN) & (_mean_by(topology.pieces, ~goes, areas) > 0)


def _without_scraps(
    topology: Topology, goes: np.ndarray, touching: np.ndarray, shares: np.ndarray, chance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`goes` less specks and with the crumbs that it would leave, and the largest face of each other loose remnant."""
    links = np.concatenate([topology.neighbours, touching])

    def clusters() -> np.ndarray:
        return components(len(goes), [links[np.equal(*goes[links.T])]])

    before, after = components(len(goes), [links]), clusters()
    goes = goes & (np.bincount(after, shares)[after] > _SPECK)
    after = clusters()
    sizes, largest = np.bincount(after, shares)[after] * ~goes, np.zeros(before.max() + 1)
    np.maximum.at(largest, before, sizes)
    # What stays of an object is its largest remnant, unless that too is only a scrap of what went.
    is_scrap = sizes < np.minimum(np.bincount(before, shares * goes)[before], _CRUMB)
    is_loose = ~goes & ((sizes < largest[before]) | is_scrap)
    is_crumb = is_loose & (sizes < (_SPECK + _mean_by(after, chance, shares)) / 2)
    loose = np.flatnonzero(is_loose & ~is_crumb)
    loose = loose[np.argsort(-shares[loose])]
    return goes | is_crumb, loose[np.unique(after[loose], return_index=True)[1]]


def _mean_by(labels: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each element (N,), the weighted mean of `values` over all with its label."""
    return (np.bincount(labels, values * weights) / (np.bincount(labels, weights) + 1e-300))[labels]
