"""Nearest neighbours on a processor: tiles of nearby queries go together down a tree of boxes round the references.

Both clouds are put in Z-order, so that any run of their points is compact. A tile is then a run of queries, and the
tree halves runs of references. The loops over a tile have no branches, so they vectorise.
"""

import numba
import numpy as np

type Point = tuple[float, float, float]

_TILE = 64  # queries that are searched for together
_LEAF = 8  # references in the smallest box
_JOB = 4  # tiles that share their buffers
_CELLS = 2**21 - 1  # along an axis: so many that a far outlier does not put all other points in one


def search_box_tree(queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    """Index (B, N) of the point of `references` (B, M, 3) nearest to each of `queries` (B, N, 3), in float32."""
    asked, stored = (_z_keys(clouds).argsort() for clouds in (queries, references))
    return _search(queries, asked, stored, *_build(references, stored))


@numba.njit(parallel=True, cache=True)
def _z_keys(clouds: np.ndarray) -> np.ndarray:
    """Each point's place (B, N) on the Z-order curve through its cloud's bounding cube."""
    keys = np.zeros(clouds.shape[:2], np.int64)
    for b in numba.prange(len(clouds)):
        box = _empty_boxes(1)[0]
        _enclose(box, clouds[b])
        scale = _CELLS / max(box[1, 0] - box[0, 0], box[1, 1] - box[0, 1], box[1, 2] - box[0, 2], 1e-30)
        for axis in range(3):
            low = box[0, axis]
            for n in range(clouds.shape[1]):
                bits = np.int64(np.int32((clouds[b, n, axis] - low) * scale))
                # Two zeros go between each two bits.
                bits = (bits | bits << 32) & 0x1F00000000FFFF
                bits = (bits | bits << 16) & 0x1F0000FF0000FF
                bits = (bits | bits << 8) & 0x100F00F00F00F00F
                bits = (bits | bits << 4) & 0x10C30C30C30C30C3
                keys[b, n] |= ((bits | bits << 2) & 0x1249249249249249) << axis
    return keys


@numba.njit(parallel=True, cache=True)
def _build(references: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The references in `order`, padded to whole leaves, and the boxes' corners (B, 2K, 3), low then high.

    Box 1 is the root, box k holds 2k and 2k + 1, and the last half of the K boxes are the leaves.
    """
    batch, total = order.shape
    count, first = -(-total // _LEAF), 1
    while first < count:
        first *= 2
    leaves = np.empty((batch, count, _LEAF, 3), np.float32)
    boxes = _empty_boxes(batch * 2 * first).reshape(batch, 2 * first, 2, 3)
    for b in numba.prange(batch):
        for leaf in range(count):
            for k in range(_LEAF):
                for axis in range(3):
                    leaves[b, leaf, k, axis] = references[b, order[b, min(leaf * _LEAF + k, total - 1)], axis]
            _enclose(boxes[b, first + leaf], leaves[b, leaf])
        for node in range(2 * first - 1, 1, -1):
            if boxes[b, node, 0, 0] <= boxes[b, node, 1, 0]:
                _enclose(boxes[b, node // 2], boxes[b, node])
    return leaves.reshape(batch, -1, 3), boxes.reshape(batch, -1, 3)


@numba.njit
def _empty_boxes(count: int) -> np.ndarray:
    """Lowest and highest corners (count, 2, 3) from which every point is infinitely far."""
    boxes = np.full((count, 2, 3), np.inf, np.float32)
    boxes[:, 1] = -np.inf
    return boxes


@numba.njit(inline="always")
def _enclose(box: np.ndarray, points: np.ndarray) -> None:
    """Grow `box` (2, 3) round `points` (N, 3). A NaN fails both comparisons."""
    for axis in range(3):
        low, high = box[0, axis], box[1, axis]
        for n in range(len(points)):
            value = points[n, axis]
            low, high = value if value < low else low, value if value > high else high
        box[0, axis], box[1, axis] = low, high


@numba.njit(parallel=True, cache=True, fastmath={"contract"})
def _search(
    queries: np.ndarray, asked: np.ndarray, stored: np.ndarray, points: np.ndarray, boxes: np.ndarray
) -> np.ndarray:
    """It is one function, since the compiler must see the tile being made to know that no other array overlaps it."""
    (batch, count), first = asked.shape, boxes.shape[1] // 4
    jobs = -(-count // (_TILE * _JOB))
    found = np.empty((batch, count), np.int64)
    for job in numba.prange(batch * jobs):
        b, begin = job // jobs, job % jobs * _TILE * _JOB
        tile, best = np.empty((3, _TILE), np.float32), np.empty(_TILE, np.float32)
        nearest, stack = np.empty(_TILE, np.int32), np.empty(64, np.int64)
        for start in range(begin, min(begin + _TILE * _JOB, count), _TILE):
            for i in range(_TILE):
                tile[0, i], tile[1, i], tile[2, i] = _point(queries, b, asked[b, min(start + i, count - 1)])
                best[i], nearest[i] = np.inf, 0
            stack[0], depth, middle = 1, 1, _column(tile, _TILE // 2)
            while depth:
                depth -= 1
                node, is_wanted = stack[depth], np.int32(0)
                box = _box(boxes, b, node)
                for i in range(_TILE):
                    is_wanted = np.int32(is_wanted | np.int32(_to_box(_column(tile, i), box) < best[i]))
                if is_wanted and node < first:
                    # The likelier half goes on top, since what is found in it may rule out the other.
                    left, right = _box(boxes, b, 2 * node), _box(boxes, b, 2 * node + 1)
                    likelier = 2 * node + (_remoteness(middle, right) < _remoteness(middle, left))
                    stack[depth], stack[depth + 1], depth = likelier ^ 1, likelier, depth + 2
                elif is_wanted:
                    leaf = (node - first) * _LEAF
                    for i in range(_TILE):
                        least, winner = best[i], nearest[i]
                        for k in range(_LEAF):
                            squared = _squared(_column(tile, i), _point(points, b, leaf + k))
                            winner = np.int32(leaf + k) if squared < least else winner
                            least = squared if squared < least else least
                        best[i], nearest[i] = least, winner
            for i in range(min(_TILE, count - start)):
                found[b, asked[b, start + i]] = stored[b, nearest[i]]
    return found


@numba.njit
def _point(clouds: np.ndarray, b: int, n: int) -> Point:
    row, place = np.uintp(b), np.uintp(n)  # or each read would allow for a negative index
    return clouds[row, place, 0], clouds[row, place, 1], clouds[row, place, 2]


@numba.njit
def _column(tile: np.ndarray, i: int) -> Point:
    return tile[0, i], tile[1, i], tile[2, i]


@numba.njit
def _box(boxes: np.ndarray, b: int, node: int) -> tuple[Point, Point]:
    return _point(boxes, b, 2 * node), _point(boxes, b, 2 * node + 1)


@numba.njit(fastmath={"contract"})
def _remoteness(point: Point, box: tuple[Point, Point]) -> float:
    """The squared distance, but of two boxes that hold the point, the smaller is likelier to have others near it."""
    return _to_box(point, box) + np.float32(1e-5) * _squared(box[0], box[1])


@numba.njit(fastmath={"contract"})
def _to_box(point: Point, box: tuple[Point, Point]) -> float:
    (x, y, z), (low, high) = point, box
    return _squared(point, (_clamp(x, low[0], high[0]), _clamp(y, low[1], high[1]), _clamp(z, low[2], high[2])))


@numba.njit(fastmath={"contract"})
def _squared(a: Point, b: Point) -> float:
    dx, dy, dz = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return dx * dx + dy * dy + dz * dz


@numba.njit
def _clamp(value: float, low: float, high: float) -> float:
    value = low if value < low else value
    return high if value > high else value
