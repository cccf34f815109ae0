"""Varied chairs, in metres, with Y up, facing +Z and standing on Y = 0."""

import zlib

import numpy as np

from stylenet3d.geometry import Shape, join
from stylenet3d.synthetic.chairs.arms import arm
from stylenet3d.synthetic.chairs.backs import back
from stylenet3d.synthetic.chairs.bases import base
from stylenet3d.synthetic.chairs.finishes import cloth, covered, wood
from stylenet3d.synthetic.chairs.frame import KINDS, Frame, draw_frame
from stylenet3d.synthetic.solids import PADDED, SQUARE, Y, both_sides, outline, sweep

DOMAINS = ("armchair", "straight")


def chair(number: int, arms: bool, series: str = "", textured: bool = False) -> Shape:
    """Chair `number` of a `series`. With and without `arms` it is otherwise the same; other series are unrelated."""
    random = np.random.default_rng([zlib.crc32(series.encode()), number])
    frame = draw_frame(str(random.choice(list(KINDS), p=[0.38, 0.18, 0.13, 0.19, 0.06, 0.025, 0.035])), random)
    tilt = random.uniform(0, 0.5) * frame.recline
    below, above = base(frame, random), back(frame, random)
    above += both_sides(arm(frame, random)) * arms  # drawn last, so that they change nothing else
    parts = [_seat(frame), *below, *above]
    if textured:
        taste = np.random.default_rng(number)
        hard, soft = wood(taste), cloth(taste)
        materials = [soft, *[hard] * len(below), *[soft if frame.seat_thickness > 0.17 else hard] * len(above)]
        parts = list(map(covered, parts, materials, strict=True))
    whole = join(parts)
    # The seat, and all above it, tips back with the recline. The feet stay on the floor.
    lift = tilt * whole.vertices[:, 2:] * np.minimum(whole.vertices[:, 1:2] / max(frame.seat_bottom, 0.25), 1)
    return Shape(whole.vertices + lift * Y, whole.faces, whole.looks)


def _seat(f: Frame) -> Shape:
    if f.roundness:
        return sweep([f.seat_bottom * Y, f.seat_top * Y], 2 * f.x, 2 * f.z, outline(f.roundness))
    y = f.seat_top - f.seat_thickness / 2
    return sweep([[0, y, -f.z], [0, y, f.z]], 2 * f.x, f.seat_thickness, PADDED if f.is_padded else SQUARE)
