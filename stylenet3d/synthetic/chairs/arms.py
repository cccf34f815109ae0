"""A chair's right arm."""

import numpy as np
from numpy.random import Generator

from stylenet3d.geometry import Shape
from stylenet3d.synthetic.chairs.frame import Frame
from stylenet3d.synthetic.solids import PADDED, ROUND, SQUARE, X, Y, Z, sweep


def _arm_line(f: Frame, height: float, random: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where an arm meets the back, where it ends at the front, and the point of the seat's edge below that."""
    rear, z = f.on_back(f.x - 0.01, height), f.z * random.uniform(0.45, 0.95) * (1 - 0.4 * f.roundness)
    z -= 2 * max(f.z - 0.42, 0)  # an arm is no longer on a lounger
    front = np.array([f.x + random.uniform(0, 0.06), rear[1] + random.uniform(-0.05, 0.01), z])
    return rear, front, np.array([f.x * (1 - 0.2 * f.roundness) - 0.005, f.seat_top - f.seat_thickness / 2, z])


def _post_arm(f: Frame, height: float, random: Generator, posts: int = 1) -> list[Shape]:
    rear, front, foot = _arm_line(f, height, random)
    rest = sweep([rear, front + 0.03 * Z], random.uniform(0.03, 0.09), random.uniform(0.018, 0.045))
    tops = [front + (rear - front) * n / posts for n in range(posts)]
    return [rest, *(f.bar([foot[0], foot[1], top[2]], top, scale=1 if posts == 1 else 0.6) for top in tops)]


def _spindle_arm(f: Frame, height: float, random: Generator) -> list[Shape]:
    return _post_arm(f, height, random, posts=int(random.integers(3, 6)))


def _bent_arm(f: Frame, height: float, random: Generator) -> list[Shape]:
    rear, front, foot = _arm_line(f, height, random)
    radius = random.uniform(0.05, 0.14)
    bend = [front + radius * ((np.sin(a) - 1) * Z + (np.cos(a) - 1) * Y) for a in np.linspace(0, np.pi / 2, 5)]
    return [sweep([rear, *bend, foot], f.bar_width * random.uniform(1, 1.6), f.bar_width * 0.8, f.section)]


def _loop_arm(f: Frame, height: float, random: Generator) -> list[Shape]:
    _, front, foot = _arm_line(f, height, random)
    behind = (foot[2] + f.z * random.uniform(0.5, 0.8)) * Z
    return [sweep([foot - 0.8 * behind, front - behind, front, foot - 0.03 * Z], 0.05, 0.025, f.section)]


def _tee_arm(f: Frame, height: float, random: Generator) -> list[Shape]:
    x, low, top, half = f.x + 0.04, f.seat_top - f.seat_thickness / 2, f.seat_top + height, random.uniform(0.11, 0.17)
    stem = sweep([[f.x - 0.03, low, 0], [x, low, 0], [x, top, 0]], 0.05, 0.025, side=Z)
    return [stem, sweep([[x, top, -half], [x, top, half]], random.uniform(0.06, 0.09), 0.03, PADDED)]


def _panel_arm(f: Frame, height: float, random: Generator) -> list[Shape]:
    """A closed side, which may fall to the front, lean outwards, and carry a roll."""
    thickness = random.uniform(0.05, 0.1 + f.seat_thickness / 3) if f.is_padded else random.uniform(0.012, 0.04)
    x, y = f.x * (1 - 0.1 * f.roundness) + thickness / 2 - 0.015, (f.seat_bottom + f.seat_top + height) / 2
    front = f.z * random.uniform(0.8 if f.is_padded else 0.5, 1) * (1 - 0.25 * f.roundness)
    path = np.array([[x, y, f.on_back(x, height / 2)[2] - 0.03 * f.is_padded], [x, y, front]])
    parts = [sweep(path, thickness, height + f.seat_thickness, PADDED if thickness > 0.05 else SQUARE)]
    if random.random() < 0.35:
        roll = path + 0.015 * X + (f.seat_top + height - 0.02 - y) * Y
        parts.append(sweep(roll, thickness + random.uniform(0.02, 0.06), min(thickness + 0.02, 0.13), ROUND))
    fall, lean = (random.uniform(0, most) * (random.random() < 0.45) for most in (0.6, 0.35))

    def bent(part: Shape) -> Shape:
        above = np.maximum(part.vertices[:, 1:2] - f.seat_top, 0)
        forward = (part.vertices[:, 2:] - path[0, 2]) / (front - path[0, 2])
        return Shape(part.vertices + above * (lean * X + fall * (0.5 - forward) * Y), part.faces)

    return list(map(bent, parts))


def arm(f: Frame, random: Generator) -> list[Shape]:
    """An arm that suits the seat."""
    height = random.uniform(0.13 if f.is_padded else 0.16, min(0.29, 0.85 * f.back_height))
    odds = [0.07, 0.01, 0.04, 0.01, 0, 0.87] if f.seat_thickness > 0.17 else [0.24, 0.08, 0.22, 0.1, 0.1, 0.26]
    arms = _post_arm, _spindle_arm, _bent_arm, _loop_arm, _tee_arm, _panel_arm
    return arms[random.choice(len(odds), p=odds)](f, height, random)
