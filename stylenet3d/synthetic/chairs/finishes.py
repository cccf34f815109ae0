"""Wood and cloth for the chairs that are shown to people. Training needs neither."""

import io
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image

from stylenet3d.geometry import Shape
from stylenet3d.geometry.looks import Group, Looks, Material, Texture, matte
from stylenet3d.geometry.shape import box_projection

_WOODS = np.array([(196, 148, 96), (140, 88, 52), (222, 190, 140), (104, 66, 46)])
_CLOTHS = np.array([(52, 104, 150), (176, 62, 54), (70, 128, 96), (222, 170, 60), (120, 96, 150)])
_TILE = 0.3  # metres
_U, _V = np.meshgrid(*[np.linspace(0, 2 * np.pi, 128, endpoint=False)] * 2)


def wood(random: Generator) -> Material:
    return _material("wood", random.choice(_WOODS), 1 + 0.09 * np.sin(7 * _U + 1.5 * np.sin(_V) + 2 * np.sin(2 * _U)))


def cloth(random: Generator) -> Material:
    checks = sum(np.sin(random.integers(2, 5) * axis) > 0.5 for axis in (_U, _V))
    return _material("cloth", random.choice(_CLOTHS), 0.9 + 0.2 * np.asarray(checks))


def covered(part: Shape, material: Material) -> Shape:
    """The mesh `part`, all in one `material`."""
    group, uv = np.zeros(len(part.corners), int), box_projection(part) / _TILE
    return replace(part, looks=Looks(group, (Group(material.name, material),), {"uv": uv}))


def _material(name: str, colour: ArrayLike, shade: np.ndarray) -> Material:
    pixels = (shade[..., None] * np.asarray(colour)).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(data := io.BytesIO(), "png")
    return matte(name, [1, 1, 1, 1], baseColorTexture={"index": Texture(data.getvalue())})
