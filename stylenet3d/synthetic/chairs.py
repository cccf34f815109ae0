"""Varied chairs, in metres, with Y up, facing +Z and standing on Y = 0."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylenet3d.geometry import Shape
from stylenet3d.synthetic.solids import PADDED, ROUND, SQUARE, X, Y, Z, both_sides, join, sweep

DOMAINS = ("armchair", "straight")


@dataclass(frozen=True)
class _Frame:
    """The proportions that a chair's parts share. `x` and `z` are half the seat's width and depth."""

    x: float
    z: float
    seat_top: float
    seat_thickness: float
    back_height: float
    recline: float
    bar_width: float
    section: np.ndarray

    @property
    def seat_bottom(self) -> float:
        return self.seat_top - self.seat_thickness

    def on_back(self, x: float, height: float) -> np.ndarray:
        """The point of the back's plane that lies `height` above the seat."""
        return np.array([x, self.seat_top + height, self.bar_width / 2 - self.z - self.recline * height])

    def bar(self, *path: object, scale: float = 1.0, side: np.ndarray = X) -> Shape:
        return sweep(np.array(path), self.bar_width * scale, self.bar_width * scale, self.section, side)


def chair(number: int, arms: bool, series: str = "") -> Shape:
    """Chair `number` of a `series`. With and without `arms` it is otherwise the same; other series are unrelated."""
    random = np.random.default_rng([zlib.crc32(series.encode()), number])
    padded = random.random() < 0.35
    frame = _Frame(
        x=random.uniform(0.2, 0.31),
        z=random.uniform(0.2, 0.28),
        seat_top=random.uniform(0.38, 0.52),
        seat_thickness=random.uniform(0.07, 0.15) if padded else random.uniform(0.025, 0.05),
        back_height=random.uniform(0.33, 0.65),
        recline=random.uniform(0, 0.28),
        bar_width=random.uniform(0.025, 0.05),
        section=ROUND if random.random() < 0.5 else SQUARE,
    )
    base = _BASES[random.choice(len(_BASES), p=[0.6, 0.2, 0.2])]
    back = _padded_back if padded and random.random() < 0.8 else _BACKS[random.integers(len(_BACKS))]
    parts = [_seat(frame, padded), *base(frame, random), *back(frame, random)]
    if arms:  # drawn last, so that they change nothing else
        height = random.uniform(0.18, min(0.27, 0.75 * frame.back_height))
        parts += both_sides(_ARMS[random.integers(len(_ARMS))](frame, height, random))
    return join(parts)


def _seat(f: _Frame, padded: bool) -> Shape:
    y = f.seat_top - f.seat_thickness / 2
    return sweep([[0, y, -f.z], [0, y, f.z]], 2 * f.x, f.seat_thickness, PADDED if padded else SQUARE)


def _legs(f: _Frame, random: Generator) -> list[Shape]:
    splay = random.uniform(0.02, 0.07) * (random.random() < 0.5)
    x, z, top = f.x - f.bar_width, f.z - f.bar_width, f.seat_top - f.seat_thickness / 2

    def on_leg(end: int, share: float) -> list[float]:
        return [x + splay * (1 - share), top * share, end * (z + splay * (1 - share))]

    parts = both_sides(f.bar(on_leg(end, 0), on_leg(end, 1)) for end in (-1, 1))
    if random.random() < 0.5:
        share = random.uniform(0.25, 0.55)
        parts += both_sides([f.bar(on_leg(-1, share), on_leg(1, share), scale=0.7)])
        for end in (-1, 1)[: random.integers(3)]:
            parts.append(f.bar(on_leg(end, share), np.multiply(on_leg(end, share), [-1, 1, 1]), scale=0.7, side=Y))
    return parts


def _swivel(f: _Frame, random: Generator) -> list[Shape]:
    reach, hub, spokes = random.uniform(0.24, 0.33), random.uniform(0.05, 0.12), random.choice([0, 4, 5, 5])
    column = sweep([(hub if spokes else 0.01) * Y, (f.seat_bottom + 0.01) * Y], 0.055, 0.055, ROUND)
    if not spokes:
        return [column, sweep([[0, 0, 0], [0, 0.025, 0]], 1.5 * reach, 1.5 * reach, ROUND)]
    tips = [reach * (np.sin(angle) * X + np.cos(angle) * Z) for angle in np.arange(spokes) * 2 * np.pi / spokes]
    feet = [sweep([tip, tip + 0.05 * Y], 0.045, 0.045, ROUND) for tip in tips]
    return [column, *feet, *(f.bar(hub * Y, tip + 0.045 * Y, side=Y) for tip in tips)]


def _sled(f: _Frame, random: Generator) -> list[Shape]:
    x, z, low, top = f.x - f.bar_width, f.z - f.bar_width, f.bar_width / 2, f.seat_top - f.seat_thickness / 2
    runner = [[x, top, z], [x, low, z], [x, low, -f.z]]
    if random.random() < 0.5:
        return both_sides([f.bar(*runner, [x, top, -z])])
    return [*both_sides([f.bar(*runner)]), f.bar(runner[2], [-x, low, -f.z], side=Y)]  # a cantilever


def _posts(f: _Frame) -> list[Shape]:
    x = f.x - f.bar_width / 2
    return both_sides([f.bar(f.on_back(x, -f.seat_thickness / 2), f.on_back(x, f.back_height))])


def _panel(f: _Frame, low: float, high: float, thickness: float, bow: float = 0, section: np.ndarray = SQUARE) -> Shape:
    """A board across the back between two heights, with its middle bowed backwards."""
    spots = np.linspace(-1, 1, 7 if bow else 2)
    path = [f.on_back(spot * (f.x - 0.002), (low + high) / 2) - bow * (1 - spot**2) * Z for spot in spots]
    return sweep(path, high - low, thickness, section, side=Y - f.recline * Z)


def _slatted_back(f: _Frame, random: Generator) -> list[Shape]:
    count, rail = random.integers(2, 7), random.uniform(0.04, 0.1)
    width = random.uniform(0.2, 0.6) * 2 * f.x / (count + 1)
    spots = np.linspace(-f.x, f.x, count + 2)[1:-1]
    slats = [sweep([f.on_back(x, -0.01), f.on_back(x, f.back_height - rail / 2)], width, 0.014) for x in spots]
    return [*_posts(f), _panel(f, f.back_height - rail, f.back_height, 0.022), *slats]


def _ladder_back(f: _Frame, random: Generator) -> list[Shape]:
    count, bow = random.integers(1, 5), random.uniform(0, 0.04)
    rail = random.uniform(0.3, 0.55) * f.back_height / count
    return _posts(f) + [_panel(f, top - rail, top, 0.018, bow) for top in np.linspace(0, f.back_height, count + 1)[1:]]


def _solid_back(f: _Frame, random: Generator) -> list[Shape]:
    return [_panel(f, -f.seat_thickness / 2, f.back_height, random.uniform(0.02, 0.045))]


def _curved_back(f: _Frame, random: Generator) -> list[Shape]:
    low = random.uniform(0.05, 0.45) * f.back_height
    return [*_posts(f), _panel(f, low, f.back_height, random.uniform(0.018, 0.035), bow=random.uniform(0.04, 0.1))]


def _padded_back(f: _Frame, random: Generator) -> list[Shape]:
    return [_panel(f, -f.seat_thickness, f.back_height, random.uniform(0.06, 0.14), section=PADDED)]


def _arm_line(f: _Frame, height: float, random: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where an arm meets the back, where it ends at the front, and the point of the seat's edge below that."""
    rear, z = f.on_back(f.x, height), f.z * random.uniform(0.55, 0.92)
    front = np.array([f.x + random.uniform(0, 0.03), rear[1] - random.uniform(0, 0.03), z])
    return rear, front, np.array([f.x - 0.005, f.seat_top - f.seat_thickness / 2, z])


def _post_arm(f: _Frame, height: float, random: Generator, posts: int = 1) -> list[Shape]:
    rear, front, foot = _arm_line(f, height, random)
    rest = sweep([rear, front + 0.03 * Z], random.uniform(0.04, 0.08), random.uniform(0.02, 0.04))
    tops = [front + (rear - front) * n / posts for n in range(posts)]
    return [rest, *(f.bar([foot[0], foot[1], top[2]], top, scale=1 if posts == 1 else 0.6) for top in tops)]


def _spindle_arm(f: _Frame, height: float, random: Generator) -> list[Shape]:
    return _post_arm(f, height, random, posts=int(random.integers(3, 6)))


def _bent_arm(f: _Frame, height: float, random: Generator) -> list[Shape]:
    rear, front, foot = _arm_line(f, height, random)
    radius = random.uniform(0.05, 0.14)
    bend = [front + radius * ((np.sin(a) - 1) * Z + (np.cos(a) - 1) * Y) for a in np.linspace(0, np.pi / 2, 5)]
    return [sweep([rear, *bend, foot], f.bar_width * random.uniform(1, 1.6), f.bar_width * 0.8, f.section)]


def _loop_arm(f: _Frame, height: float, random: Generator) -> list[Shape]:
    _, front, foot = _arm_line(f, height, random)
    behind = (foot[2] + f.z * random.uniform(0.5, 0.8)) * Z
    return [sweep([foot - 0.8 * behind, front - behind, front, foot - 0.03 * Z], 0.05, 0.025, f.section)]


def _tee_arm(f: _Frame, height: float, random: Generator) -> list[Shape]:
    x, low, top, half = f.x + 0.04, f.seat_top - f.seat_thickness / 2, f.seat_top + height, random.uniform(0.11, 0.17)
    stem = sweep([[f.x - 0.03, low, 0], [x, low, 0], [x, top, 0]], 0.05, 0.025, side=Z)
    return [stem, sweep([[x, top, -half], [x, top, half]], random.uniform(0.06, 0.09), 0.03, PADDED)]


def _panel_arm(f: _Frame, height: float, random: Generator) -> list[Shape]:
    thickness = random.uniform(0.02, 0.04) if f.seat_thickness < 0.06 else random.uniform(0.06, 0.13)
    x, y = f.x + thickness / 2 - 0.01, (f.seat_bottom + f.seat_top + height) / 2
    path = [[x, y, f.on_back(x, height)[2]], [x, y, f.z * random.uniform(0.7, 1)]]
    return [sweep(path, thickness, height + f.seat_thickness, PADDED if thickness > 0.05 else SQUARE)]


_BASES = (_legs, _swivel, _sled)
_BACKS = (_slatted_back, _ladder_back, _solid_back, _curved_back)
_ARMS = (_post_arm, _spindle_arm, _bent_arm, _loop_arm, _tee_arm, _panel_arm)
