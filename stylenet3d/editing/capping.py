"""Removing faces, and closing the holes that this opens."""

from collections import defaultdict
from collections.abc import Iterator

import numba
import numpy as np

from stylenet3d.editing.topology import Topology
from stylenet3d.geometry import Shape
from stylenet3d.geometry.looks import join_looks

_LONGEST_LOOP = 300  # the search for the least area is cubic, so longer loops are halved first
_FORBIDDEN = 1e6


def cut_away(mesh: Shape, topology: Topology, goes: np.ndarray) -> Shape:
    """`mesh` without the faces `goes` (F,), and with a cap on each new hole. A cap looks like the face at its rim."""
    kept = np.flatnonzero(~goes)
    stays, welded = np.repeat(~goes, 3), topology.corners.ravel()
    # Two faces that go from one edge, as where closed pieces meet, leave no hole there.
    is_rim = stays & (np.bincount(topology.edges, ~stays) % 2 == 1)[topology.edges]
    rim = np.flatnonzero(is_rim)[np.unique(topology.edges[is_rim], return_index=True)[1]]
    ends = rim - rim % 3 + (rim + 1) % 3
    on_rim = np.isin(topology.corners, welded[np.concatenate([rim, ends])])
    near = stays & (on_rim & np.roll(on_rim, -1, axis=1)).ravel()
    taken = set(map(frozenset, np.column_stack([welded, np.roll(topology.corners, -1, axis=1).ravel()])[near].tolist()))

    vertices, caps, donors = [mesh.vertices], [], []
    for loop in _loops(rim, ends, welded):
        indices = mesh.corners.ravel()[loop]
        triangles = _fill(mesh.vertices[indices], welded[loop], taken)
        if triangles is None:  # a fan round a new vertex shares no edge with anything
            triangles = np.array([[n, (n + 1) % len(loop), len(loop)] for n in range(len(loop))])
            vertices.append(mesh.vertices[indices].mean(0, keepdims=True))
            indices = np.append(indices, sum(map(len, vertices)) - 1)
        caps.append(indices[triangles[:, ::-1]])
        donors += [(loop // 3)[mesh.face_areas[loop // 3].argmax()]] * len(triangles)

    looks = mesh.looks
    if looks is not None:
        rims = looks.take(np.array(donors, int))
        flat = {name: np.repeat(x.mean(1, keepdims=True), 3, axis=1) for name, x in rims.channels.items()}
        flat["normals"] = np.full((len(donors), 3, 3), np.nan)
        looks = join_looks([looks.take(kept), rims.with_channels(**flat)])
    capped = Shape(np.concatenate(vertices), np.concatenate([mesh.corners[kept], *caps]), looks)
    return capped.take(np.arange(len(capped.corners)))


def _loops(starts: np.ndarray, ends: np.ndarray, welded: np.ndarray) -> Iterator[np.ndarray]:
    """Simple cycles of corners along the rim sides, which run from the corners `starts` to `ends`.

    They follow the sides' direction where they can. A chain that ends at an old border is no hole, and is dropped.
    """
    leaving: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for tails, heads in (ends, starts), (starts, ends):  # the last in a list is tried first
        for side, (tail, head) in enumerate(zip(tails.tolist(), heads.tolist(), strict=True)):
            leaving[welded[tail]].append((side, tail, welded[head]))
    used = np.zeros(len(starts), bool)
    for vertex in welded[starts]:
        path: list[int] = []
        visited = {vertex: 0}
        while leaving[vertex]:
            side, corner, after = leaving[vertex].pop()
            if used[side]:
                continue
            used[side], vertex = True, after
            path.append(corner)
            if (start := visited.setdefault(vertex, len(path))) < len(path):
                if len(path) - start > 2:
                    yield np.array(path[start:])
                path, visited = path[:start], {v: n for v, n in visited.items() if n <= start}


def _fill(points: np.ndarray, welded: np.ndarray, taken: set[frozenset[int]]) -> np.ndarray | None:
    """Triangles (N - 2, 3) of the least area that span a loop (N, 3), if any need no edge that is `taken`."""
    count, place = len(points), {vertex: n for n, vertex in enumerate(welded.tolist())}
    blocked = np.zeros((count, count), bool)
    for edge in taken:
        if len(edge) == 2 and edge <= place.keys():
            first, second = (place[vertex] for vertex in edge)
            blocked[first, second] = blocked[second, first] = True
    triangles, pending = [], [np.arange(count)]
    while pending:
        loop = pending.pop()
        if len(loop) > _LONGEST_LOOP:
            half = len(loop) // 2
            near, far = loop[:half], loop[half : 2 * half]
            start = (np.linalg.norm(points[near] - points[far], axis=1) + _FORBIDDEN * blocked[near, far]).argmin()
            blocked[near[start], far[start]] = blocked[far[start], near[start]] = True
            loop = np.roll(loop, -start)
            pending += [loop[: half + 1], np.append(loop[half:], loop[0])]
            continue
        local = points[loop] - points[loop].mean(0)
        cost, apex = _least_area(local / (np.abs(local).max() or 1), blocked[np.ix_(loop, loop)])
        if cost >= _FORBIDDEN:
            return None
        spans = [(0, len(loop) - 1)]
        for first, last in spans:
            middle = apex[first, last]
            triangles.append(loop[[first, middle, last]])
            spans += [(a, b) for a, b in ((first, middle), (middle, last)) if b - a > 1]
    found = np.array(triangles)
    taken.update(map(frozenset, welded[found[:, [0, 1, 1, 2, 2, 0]]].reshape(-1, 2).tolist()))
    return found


@numba.njit(cache=True)
def _least_area(points: np.ndarray, blocked: np.ndarray) -> tuple[float, np.ndarray]:
    """The cost of the best triangulation, and the third corner (N, N) of the triangle on each chord."""
    count = len(points)
    cost, apex = np.zeros((count, count)), np.zeros((count, count), np.int64)
    for span in range(2, count):
        for i in range(count - span):
            k, best = i + span, np.inf
            ux, uy, uz = points[k, 0] - points[i, 0], points[k, 1] - points[i, 1], points[k, 2] - points[i, 2]
            for j in range(i + 1, k):
                x, y, z = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1], points[j, 2] - points[i, 2]
                area = np.sqrt((uy * z - uz * y) ** 2 + (uz * x - ux * z) ** 2 + (ux * y - uy * x) ** 2)
                # Importers delete triangles with no area, and would open the hole again.
                total = cost[i, j] + cost[j, k] + area + (area < 1e-7)
                if total < best:
                    best, apex[i, k] = total, j
            # In a flat hole all areas tie, and short chords give the plumpest triangles.
            cost[i, k] = best + 0.01 * (ux * ux + uy * uy + uz * uz) + _FORBIDDEN * (blocked[i, k] and span < count - 1)
    return cost[0, count - 1], apex
