"""The colour that a shape shows at a spot, from its materials, textures and vertex colours."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from stylenet3d.errors import InputError
from stylenet3d.geometry.formats.references import open_texture
from stylenet3d.geometry.looks import Looks
from stylenet3d.geometry.shape import Shape

PLAIN = np.full(3, 0.7)


def has_colours(shape: Shape) -> bool:
    """Whether any of the shape has a colour or a material."""
    looks = shape.looks_or_plain
    return "colours" in looks.channels or any(group.material for group in looks.groups)


def is_picture(path: str | os.PathLike[str]) -> bool:
    """Whether a file's suffix is that of a picture."""
    return Path(path).suffix.lower() in (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".gif")


def read_pixels(path: str | os.PathLike[str], count: int) -> np.ndarray:
    """RGB (count, 3), from 0 to 1, of random pixels of a picture. Transparent ones are never among them."""
    try:
        picture: Image.Image = Image.open(Path(path).expanduser())
        if picture.mode.startswith("I;16"):  # Pillow's conversion would clip these, not scale them
            picture = picture.point(lambda value: value / 257)
        pixels = np.asarray(picture.convert("RGBA")).reshape(-1, 4)
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as a picture: {error}") from error
    if not len(shown := np.flatnonzero(pixels[:, 3] >= 128)):
        raise InputError(f"{path}: is wholly transparent")
    return pixels[np.random.default_rng(0).choice(shown, count), :3] / 255


def colours_of_samples(shape: Shape, points: np.ndarray, elements: np.ndarray) -> np.ndarray:
    """RGB (N, 3), from 0 to 1, of the `points` (N, 3) and `elements` (N,) that `sample_elements` gave."""
    weights = np.ones((len(points), 1))
    if shape.faces is not None:
        arms = shape.vertices[shape.faces[elements]] - points[:, None]
        weights = np.linalg.norm(np.cross(np.roll(arms, 1, axis=1), np.roll(arms, 2, axis=1)), axis=2)
    return colours_at(shape.looks_or_plain, elements, weights / weights.sum(1, keepdims=True))


def colours_at(looks: Looks, elements: np.ndarray, weights: np.ndarray, plain: np.ndarray = PLAIN) -> np.ndarray:
    """RGB (N, 3), from 0 to 1, at spots of `elements` (N,), given by their corners' `weights` (N, K)."""
    values = {name: (x[elements] * weights[..., None]).sum(1) for name, x in looks.channels.items()}
    paint = np.tile(np.ones(3) if "colours" in values else plain, (len(elements), 1))
    for number in np.unique(looks.group[elements]):
        if (material := looks.groups[number].material) is not None:
            own = looks.group[elements] == number
            paint[own] = material.colour[:3]
            if material.texture and "uv" in values:
                pixels = np.asarray(open_texture(material.texture).convert("RGB"))[::-1]
                columns, rows = (np.nan_to_num(values["uv"][own]) % 1 * pixels.shape[1::-1] - 1e-6).astype(int).T
                paint[own] *= pixels[rows, columns] / 255
    return paint * np.nan_to_num(values["colours"][:, :3], nan=1) if "colours" in values else paint
