"""Shapes of many kinds, on which the backbone of 3D-LPIPS and PSNet's classifier learn. All have Y up and face +Z."""

import numpy as np
from numpy.random import Generator

from stylenet3d.geometry import Shape, join
from stylenet3d.geometry.looks import as_colours
from stylenet3d.geometry.shape import with_vertex_looks
from stylenet3d.synthetic.chairs import chair
from stylenet3d.synthetic.solids import PADDED, ROUND, SQUARE, X, Y, Z, both_sides, sweep

GROUPS = ("furniture", "figures")
KINDS = ("chair", "table", "sofa", "shelves", "aircraft", "animal", "lamp", "abstract")


def assorted(number: int, group: str) -> Shape:
    """Shape `number` of a group: chairs, tables, sofas and shelves, or aircraft, animals, lamps and abstract ones."""
    kinds = {"furniture": (_chair, _chair, _table, _sofa, _shelves), "figures": (_aircraft, _animal, _lamp, _abstract)}
    random = np.random.default_rng([GROUPS.index(group), number])
    return join(kinds[group][number % len(kinds[group])](random))


def coloured(number: int, kind: str) -> Shape:
    """Shape `number` of one of `KINDS`. Its parts have two colours, of which one is near the kind's own."""
    index = KINDS.index(kind)
    random = np.random.default_rng([len(GROUPS), index, number])
    parts = (_chair, _table, _sofa, _shelves, _aircraft, _animal, _lamp, _abstract)[index](random)
    corner = np.array(np.unravel_index(index, (2, 2, 2)))
    palette = as_colours(np.clip([random.normal(0.25 + corner / 2, 0.2), random.random(3)], 0, 1))
    chosen = palette[(random.random(len(parts)) < 0.3).astype(int)]
    pairs = zip(parts, chosen, strict=True)
    return join([with_vertex_looks(x.vertices, x.faces, colours=np.tile(c, (len(x.vertices), 1))) for x, c in pairs])


def _box(low: list[float], high: list[float], section: np.ndarray = SQUARE) -> Shape:
    centre, size = np.add(low, high) / 2, np.subtract(high, low)
    return sweep([centre - size * Z / 2, centre + size * Z / 2], size[0], size[1], section)


def _tapered(start: np.ndarray, end: np.ndarray, widths: list[float], side: np.ndarray = X) -> list[Shape]:
    stops = np.linspace(start, end, len(widths) + 1)
    return [sweep(stops[n : n + 2], width, width, ROUND, side) for n, width in enumerate(widths)]


def _chair(random: Generator) -> list[Shape]:
    return [chair(int(random.integers(2**31)), arms=random.random() < 0.5, series="assorted")]


def _table(random: Generator) -> list[Shape]:
    x, z, height, top, leg = random.uniform([0.3, 0.25, 0.3, 0.02, 0.03], [1, 0.6, 0.8, 0.12, 0.1])
    board = sweep([height * Y, (height + top) * Y], 2 * x, 2 * z, ROUND if random.random() < 0.3 else SQUARE)
    if random.random() < 0.25:
        return [board, *_tapered(0 * Y, height * Y, [1.2 * z] + [2 * leg] * 9)]
    x, z = np.array([x, z]) * random.uniform(0.65, 0.95)
    spans = [(-z, z)] if random.random() < 0.25 else [(-z, leg - z), (z - leg, z)]
    shelf = [_box([-x, 0.3 * height, -z], [x, 0.3 * height + 0.02, z])] * (random.random() < 0.3)
    return [board, *shelf, *both_sides(_box([x - leg, 0, back], [x, height, front]) for back, front in spans)]


def _sofa(random: Generator) -> list[Shape]:
    x, z, seat, back, pad, arm = random.uniform([0.35, 0.3, 0.3, 0.6, 0.08, 0.1], [1.2, 0.5, 0.45, 1, 0.25, 0.3])
    parts = [_box([-x, 0.08, -z], [x, seat, z]), _box([-x, 0.08, -z - pad], [x, back, -z], PADDED)]
    return parts + both_sides([_box([x, 0, -z], [x + pad, seat + arm, z], PADDED)] * (random.random() < 0.75))


def _shelves(random: Generator) -> list[Shape]:
    x, z, height = random.uniform([0.25, 0.12, 0.5], [0.8, 0.3, 2])
    boards = [_box([-x, y, -z], [x, y + 0.03, z]) for y in np.linspace(0, height - 0.03, random.integers(2, 7))]
    return boards + both_sides([_box([x, 0, -z], [x + 0.03, height, z])])


def _aircraft(random: Generator) -> list[Shape]:
    girth, span, sweepback, chord, fin = random.uniform([0.1, 0.5, 0, 0.15, 0.15], [0.28, 1.1, 0.6, 0.6, 0.35])
    wing = sweep([0.1 * Z, span * X + (0.1 - sweepback) * Z + 0.05 * Y], chord, 0.025, PADDED, side=Z)
    tail = sweep([-0.8 * Z, 0.35 * span * X - 0.95 * Z], 0.14, 0.02, side=Z)
    engine = sweep([[0.35 * span, -0.07, z] for z in (-0.05, 0.25)], 0.09, 0.09, ROUND)
    body = _tapered(-Z, Z, [girth * share for share in (0.4, 0.8, 1, 1, 1, 1, 0.9, 0.5)])
    rudder = sweep([-0.75 * Z, fin * Y - 0.95 * Z], 0.02, 0.18)
    return [*body, rudder, *both_sides([wing, tail] + [engine] * (random.random() < 0.6))]


def _animal(random: Generator) -> list[Shape]:
    girth, height, neck, leg = random.uniform([0.25, 0.3, 0.1, 0.06], [0.7, 0.9, 0.6, 0.18])
    nape = height * Y + 0.5 * Z
    head = nape + neck * (Y * random.uniform(-0.3, 1) + 0.6 * Z)
    parts = _tapered(nape - 1.05 * Z, nape, [0.8 * girth, girth, girth, 0.85 * girth])
    parts += _tapered(nape, head, [0.5 * girth]) + _tapered(head, head + 0.3 * Z - 0.1 * Y, [0.5 * girth, 0.35 * girth])
    for hip in np.array([[side * girth / 3, height, end * 0.4] for side in (-1, 1) for end in (-1, 1)]):
        knee, foot = (hip - share * height * Y + random.normal(0, 0.1) * Z for share in (0.55, 1))
        parts.append(sweep([hip, knee, foot], leg, leg, ROUND))
    return parts


def _lamp(random: Generator) -> list[Shape]:
    height, foot, low, high, shade = random.uniform([0.3, 0.15, 0.2, 0.05, 0.1], [1.5, 0.4, 0.6, 0.4, 0.4])
    stand = _tapered(0 * Y, height * Y, [foot] + [random.uniform(0.02, 0.12)] * 9)
    return stand + _tapered(height * Y, (height + shade) * Y, np.linspace(low, high, 4).tolist())


def _abstract(random: Generator) -> list[Shape]:
    paths = random.uniform(-1, 1, (random.integers(1, 8), 2, 3))
    sizes = 10 ** random.uniform(-1.5, 0.1, (len(paths), 2))
    return [
        sweep(path, a, b, ROUND if random.random() < 0.5 else SQUARE) for path, (a, b) in zip(paths, sizes, strict=True)
    ]
