"""What a chair stands on."""

import numpy as np
from numpy.random import Generator

from stylenet3d.geometry import Shape
from stylenet3d.synthetic.chairs.frame import Frame
from stylenet3d.synthetic.solids import ROUND, X, Y, Z, both_sides, sweep


def _legs(f: Frame, random: Generator) -> list[Shape]:
    splay, inset = random.uniform(0.02, 0.07) * (random.random() < 0.5), 1 - 0.25 * f.roundness
    x, z, top = inset * f.x - f.bar_width, inset * f.z - f.bar_width, f.seat_top - f.seat_thickness / 2

    def on_leg(end: int, share: float) -> list[float]:
        return [x + splay * (1 - share), top * share, end * (z + splay * (1 - share))]

    parts = both_sides(f.bar(on_leg(end, 0), on_leg(end, 1)) for end in (-1, 1))
    if random.random() < 0.3:  # an apron
        parts.append(sweep([[0, f.seat_bottom - 0.025, end * z] for end in (-1, 1)], 2 * x, 0.06))
    if random.random() < 0.45 and f.seat_bottom > 0.2:
        share = random.uniform(0.25, 0.55)
        parts += both_sides([f.bar(on_leg(-1, share), on_leg(1, share), scale=0.7)])
        for end in (-1, 1)[: random.integers(3)]:
            parts.append(f.bar(on_leg(end, share), np.multiply(on_leg(end, share), [-1, 1, 1]), scale=0.7, side=Y))
    return parts


def _swivel(f: Frame, random: Generator) -> list[Shape]:
    reach, hub, spokes = random.uniform(0.24, 0.33), random.uniform(0.05, 0.12), int(random.choice([0, 4, 5, 5]))
    column = sweep(np.outer([hub if spokes else 0.01, f.seat_bottom + 0.01], Y), 0.055, 0.055, ROUND)
    if not spokes:
        return [column, sweep([0 * Y, 0.025 * Y], 1.5 * reach, 1.5 * reach, ROUND)]
    tips = [reach * (np.sin(angle) * X + np.cos(angle) * Z) for angle in np.arange(spokes) * 2 * np.pi / spokes]
    feet = [sweep([tip, tip + 0.05 * Y], 0.045, 0.045, ROUND) for tip in tips]
    return [column, *feet, *(f.bar(hub * Y, tip + 0.045 * Y, side=Y) for tip in tips)]


def _sled(f: Frame, random: Generator) -> list[Shape]:
    x, z = (size * (1 - 0.25 * f.roundness) - f.bar_width for size in (f.x, f.z))
    low, top = f.bar_width / 2, f.seat_top - f.seat_thickness / 2
    runner = [[x, top, z], [x, low, z], [x, low, -f.z]]
    if random.random() < 0.5:
        return both_sides([f.bar(*runner, [x, top, -z])])
    return [*both_sides([f.bar(*runner)]), f.bar(runner[2], [-x, low, -f.z], side=Y)]  # a cantilever


def _spider(f: Frame, random: Generator) -> list[Shape]:
    inward, top = random.uniform(0.3, 0.7), f.seat_top - f.seat_thickness / 2
    return both_sides(f.bar([f.x, 0, end * f.z], [inward * f.x, top, inward * end * f.z], scale=0.8) for end in (-1, 1))


def _folding(f: Frame, random: Generator) -> list[Shape]:
    x, z, top = 0.85 * f.x, 0.75 * f.z, f.seat_top - f.seat_thickness / 2
    feet = [np.array([x, 0.01, end * f.z * random.uniform(0.9, 1.2)]) for end in (-1, 1)]
    crossed = both_sides(f.bar(foot, [x, top, -np.sign(foot[2]) * z], scale=0.7) for foot in feet)
    return [*crossed, *(f.bar(foot, foot * [-1, 1, 1], scale=0.6, side=Y) for foot in feet)]


def _plinth(f: Frame, random: Generator) -> list[Shape]:
    inset, y = random.uniform(0.8, 0.98), (f.seat_bottom + 0.01) / 2
    return [sweep([[0, y, -inset * f.z], [0, y, inset * f.z]], 2 * inset * f.x, 2 * y)]


def base(f: Frame, random: Generator) -> list[Shape]:
    """A base that suits the seat's height."""
    odds = [0.62, 0.04, 0.04, 0.05, 0, 0.25] if f.seat_bottom < 0.2 else [0.5, 0.2, 0.14, 0.09, 0.06, 0.01]
    return (_legs, _swivel, _sled, _spider, _folding, _plinth)[random.choice(len(odds), p=odds)](f, random)
