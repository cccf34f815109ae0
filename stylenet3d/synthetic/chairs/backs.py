"""A chair's back."""

import numpy as np
from numpy.random import Generator

from stylenet3d.geometry import Shape
from stylenet3d.synthetic.chairs.frame import Frame
from stylenet3d.synthetic.solids import PADDED, SQUARE, X, Y, Z, both_sides, outline, sweep


def _posts(f: Frame) -> list[Shape]:
    x = f.x - f.bar_width / 2
    foot = np.array([x, f.seat_top - f.seat_thickness / 2, f.on_back(x, 0)[2]])
    rail = f.bar(foot, foot * [-1, 1, 1], scale=0.7, side=Y)  # holds them to a round seat
    return [*both_sides([f.bar(foot, f.on_back(x, f.back_height))]), *[rail] * (f.roundness > 0)]


def _panel(f: Frame, low: float, high: float, thickness: float, bow: float = 0, section: np.ndarray = SQUARE) -> Shape:
    """A board across the back between two heights, with its middle bowed backwards."""
    spots = np.linspace(-1, 1, 7 if bow else 2)
    path = [f.on_back(spot * (f.x - 0.002), (low + high) / 2) - bow * (1 - spot**2) * Z for spot in spots]
    return sweep(path, high - low, thickness, section, side=Y - f.recline * Z)


def _slatted_back(f: Frame, random: Generator) -> list[Shape]:
    count, rail = random.integers(2, 7), random.uniform(0.04, 0.1)
    width = random.uniform(0.2, 0.6) * 2 * f.x / (count + 1)
    spots = np.linspace(-f.x, f.x, count + 2)[1:-1]
    slats = [sweep([f.on_back(x, -0.01), f.on_back(x, f.back_height - rail / 2)], width, 0.014) for x in spots]
    return [*_posts(f), _panel(f, f.back_height - rail, f.back_height, 0.022), *slats]


def _ladder_back(f: Frame, random: Generator) -> list[Shape]:
    count, bow = random.integers(1, 5), random.uniform(0, 0.04)
    rail = random.uniform(0.3, 0.55) * f.back_height / count
    return _posts(f) + [_panel(f, top - rail, top, 0.018, bow) for top in np.linspace(0, f.back_height, count + 1)[1:]]


def _solid_back(f: Frame, random: Generator) -> list[Shape]:
    return [_panel(f, -f.seat_thickness / 2, f.back_height, random.uniform(0.012, 0.045))]


def _curved_back(f: Frame, random: Generator) -> list[Shape]:
    low = random.uniform(0.05, 0.45) * f.back_height
    return [*_posts(f), _panel(f, low, f.back_height, random.uniform(0.018, 0.035), bow=random.uniform(0.04, 0.1))]


def _padded_back(f: Frame, random: Generator) -> list[Shape]:
    return [
        _panel(f, -f.seat_thickness, f.back_height, random.uniform(0.06, 0.14 + f.seat_thickness / 4), section=PADDED)
    ]


def _shaped_back(f: Frame, random: Generator) -> list[Shape]:
    """An oval or a rounded board, which either runs into the seat or stands on a spine or two."""
    low = random.uniform(0.1, 0.4) * f.back_height if random.random() < 0.5 else -f.seat_thickness - 0.04
    middle, thickness = f.on_back(0, (low + f.back_height) / 2), random.uniform(0.012, 0.03) + 0.05 * f.is_padded
    normal, width = np.cross(X, Y - f.recline * Z), 2 * f.x * random.uniform(0.85, 1.08)
    path = [middle - normal * thickness / 2, middle + normal * thickness / 2]
    board = sweep(path, width, (f.back_height - low) * np.linalg.norm(normal), outline(random.uniform(0.25, 0.9)))
    x = f.x * random.uniform(0.2, 0.55) * (random.random() < 0.5)
    spine = f.bar([x, f.seat_top - f.seat_thickness / 2, -0.6 * f.z], f.on_back(x, 0), middle + x * X)
    return [board, *(both_sides([spine]) if x else [spine])]


def _hollow_back(f: Frame, random: Generator) -> list[Shape]:
    """A shell whose edges come forward."""
    thickness = random.uniform(0.012, 0.03) + 0.05 * f.is_padded
    shell = _panel(f, -f.seat_thickness, f.back_height, thickness, bow := random.uniform(0.03, 0.09))
    return [Shape(shell.vertices + 0.8 * bow * Z, shell.faces)]


def back(f: Frame, random: Generator) -> list[Shape]:
    """A back that suits the seat."""
    backs = _slatted_back, _ladder_back, _solid_back, _curved_back, _padded_back, _shaped_back, _hollow_back
    odds = [0.18, 0.17, 0.12, 0.13, 0.02, 0.23, 0.15]
    if f.is_padded:
        odds = [0, 0, 0, 0, 0.8, 0.08, 0.12] if f.seat_thickness > 0.17 else [0.05, 0.05, 0.05, 0.08, 0.4, 0.25, 0.12]
    return backs[random.choice(len(odds), p=odds)](f, random)
