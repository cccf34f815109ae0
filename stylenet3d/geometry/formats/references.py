"""Files that a model refers to, and the images among them."""

import io
from pathlib import Path

from PIL import Image

from stylenet3d.geometry.looks import Texture


def referenced_file(folder: Path, reference: str) -> Path | None:
    """The file that `reference` names, if it lies in `folder` or below. Nothing else is ever read.

    Exporters write backslashes, and the absolute paths of their own machine, so a file of that name beside the model
    counts too.
    """
    reference = reference.strip().replace("\\", "/")
    for candidate in folder / reference, folder / Path(reference).name:
        try:
            if candidate.resolve().is_relative_to(folder.resolve()) and candidate.is_file():
                return candidate
        except OSError, ValueError:  # not a name that a file can have
            continue
    return None


def as_texture(data: bytes | None, sampler: dict[str, int] | None = None) -> Texture | None:
    """A texture of `data`, if that is an image."""
    try:
        Image.open(io.BytesIO(data or b""), formats=["PNG", "JPEG", "WEBP", "BMP", "TGA", "TIFF", "GIF", "DDS"])
    except OSError, Image.DecompressionBombError:
        return None
    return Texture(data or b"", sampler or {})


def open_texture(texture: Texture) -> Image.Image:
    """The texture's image. It is decoded only when its pixels are used."""
    return Image.open(io.BytesIO(texture.data))
