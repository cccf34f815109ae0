"""The MTL libraries of OBJ files. Statements are kept as they are, and only their images' names change."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from stylenet3d.files import replacing
from stylenet3d.geometry.formats.glb import PLAIN
from stylenet3d.geometry.formats.references import as_texture, open_texture, referenced_file
from stylenet3d.geometry.looks import Material, Texture, matte

Statements = list[tuple[str, Texture | None]]

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_IMAGE_STATEMENT = re.compile(
    rf"((?:map_\w+|bump|disp|decal|refl|norm)(?:\s+-\w+(?:(?:\s+{_NUMBER}(?=\s))+|\s+\w+))*)\s+(.*)", re.IGNORECASE
)


def read_materials(model: Path, libraries: Sequence[str], names: Sequence[str]) -> list[Material]:
    """The material of each of `names`. One that no library has is plain, and a missing image is left out."""
    found: dict[str, Statements] = {}
    for name in (name for line in libraries for name in dict.fromkeys([line.strip(), *line.split()])):
        if names and (library := referenced_file(model.parent, name)) and library.suffix.lower() == ".mtl":
            found |= _read_library(library, model.parent)
    return [_material(name, found.get(name, [])) for name in names]


def _read_library(library: Path, folder: Path) -> dict[str, Statements]:
    found: dict[str, Statements] = {}
    statements: Statements = []
    for line in map(str.strip, library.read_text("utf-8-sig", errors="replace").splitlines()):
        if line.startswith("newmtl"):
            statements = found[line.removeprefix("newmtl").strip()] = []
        elif image := _IMAGE_STATEMENT.fullmatch(line):
            file = referenced_file(library.parent, image[2]) or referenced_file(folder, image[2])
            if texture := file and as_texture(file.read_bytes()):
                statements.append((image[1], texture))
        elif line and not line.startswith("#"):
            statements.append((line, None))
    return found


def _material(name: str, statements: Statements) -> Material:
    def numbers(keyword: str, default: list[float]) -> list[float]:
        pattern = keyword + rf"\s+({_NUMBER})" * len(default)
        match = next(filter(None, (re.match(pattern, text) for text, _ in statements)), None)
        return [float(number) for number in match.groups()] if match else default

    texture = next((image for text, image in statements if text.lower().startswith("map_kd")), None)
    # As in Blender, an image takes the place of the diffuse colour.
    colour = [1.0] * 3 if texture else numbers("Kd", PLAIN.colour[:3].tolist())
    more = {"baseColorTexture": {"index": texture}} if texture else {}
    roughness = 1 - float(np.sqrt(np.clip(numbers("Ns", [0.0])[0] / 1000, 0, 1)))
    material = matte(name, [*colour, *numbers("d", [1.0])], roughnessFactor=roughness, **more)
    return replace(material, mtl=tuple(statements))


def write_materials(model: Path, materials: Sequence[Material | None]) -> tuple[str, dict[Material | None, str]]:
    """Write a library beside `model`, and give its name and each material's.

    Files are named after their contents, so they never replace anything else, and models share them.
    """
    names: dict[Material | None, str] = {}
    lines = []
    for key in dict.fromkeys(materials):
        material = key or PLAIN
        name = "_".join(material.name.split()) or "material"
        while name in names.values():
            name += "_"
        names[key] = name
        lines.append(f"newmtl {name}")
        for text, image in material.mtl or _statements(material):
            lines.append(f"{text} {_store(model.parent, 'texture', image.data, _suffix(image))}" if image else text)
    return _store(model.parent, "materials", "\n".join([*lines, ""]).encode(), "mtl"), names


def _statements(material: Material) -> Statements:
    *rgb, alpha = material.colour
    statements: Statements = [("Kd {:.6f} {:.6f} {:.6f}".format(*rgb), None), (f"d {alpha:.6f}", None)]
    return statements + [("map_Kd", material.texture)] * bool(material.texture)


def _suffix(image: Texture) -> str:
    return str(open_texture(image).format).lower().replace("jpeg", "jpg").replace("mpo", "jpg")


def _store(folder: Path, kind: str, data: bytes, suffix: str) -> str:
    path = folder / f"{kind}_{hashlib.sha256(data).hexdigest()[:12]}.{suffix}"
    if not path.exists():
        with replacing(path) as scratch:
            scratch.write_bytes(data)
    return path.name
