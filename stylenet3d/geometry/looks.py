"""What a shape has besides its geometry: materials, texture coordinates, normals and colours."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Texture:
    """An image file's bytes, which are never encoded again where the output format can hold them."""

    data: bytes = field(repr=False)
    sampler: dict[str, int] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, eq=False)
class Material:
    """A material as its file gave it, so that a file of the same format gets it back whole.

    Attributes:
        gltf: A glTF material, in which each texture's "index" is the `Texture` itself.
        mtl: The statements of an MTL material, each with the image that it ends in, if it came from one.
    """

    gltf: dict[str, Any]
    mtl: tuple[tuple[str, Texture | None], ...] = ()

    @property
    def name(self) -> str:
        return self.gltf.get("name", "material")

    @property
    def colour(self) -> np.ndarray:
        """The base colour (4,): red, green and blue in sRGB, and alpha."""
        factor = np.array(self.gltf.get("pbrMetallicRoughness", {}).get("baseColorFactor", [1.0] * 4), float)
        return factor ** [1 / GAMMA, 1 / GAMMA, 1 / GAMMA, 1]

    @property
    def texture(self) -> Texture | None:
        """The base colour's image."""
        return self.gltf.get("pbrMetallicRoughness", {}).get("baseColorTexture", {}).get("index")


GAMMA = 2.2  # from sRGB, as MTL files have it, to glTF's linear colours


def matte(name: str, colour: Sequence[float], **more: Any) -> Material:
    """A material of an sRGB `colour` with alpha. glTF's default is dark metal, and hides the backs of open faces."""
    *rgb, alpha = np.clip(colour, 0, 1).tolist()
    base = {"baseColorFactor": [*(c**GAMMA for c in rgb), alpha], "metallicFactor": 0.0, **more}
    return Material({"name": name, "pbrMetallicRoughness": base, "doubleSided": True} | _blending(alpha))


def _blending(alpha: float) -> dict[str, str]:
    return {"alphaMode": "BLEND"} if alpha < 1 else {}


@dataclass(frozen=True)
class Group:
    """Faces that a file keeps together, under one name and one material."""

    name: str = ""
    material: Material | None = None


@dataclass(frozen=True, eq=False)
class Looks:
    """Values for each element of a shape: E faces with K = 3 corners, or E points with K = 1.

    Attributes:
        group: Each element's position (E,) in `groups`.
        channels: Any of "uv" and "uv1" (E, K, 2), "normals" (E, K, 3) and "colours" (E, K, 4), from 0 to 1. They are
            NaN for elements that lack them. Texture coordinates start at an image's lower left corner.
    """

    group: np.ndarray
    groups: tuple[Group, ...] = (Group(),)
    channels: dict[str, np.ndarray] = field(default_factory=dict)

    def take(self, elements: np.ndarray) -> Looks:
        """The looks of some `elements`, given as indices or as a mask."""
        return Looks(self.group[elements], self.groups, {name: x[elements] for name, x in self.channels.items()})

    def with_channels(self, **channels: np.ndarray) -> Looks:
        """These looks with some channels replaced. One that they do not have is not added."""
        return replace(self, channels={name: channels.get(name, x) for name, x in self.channels.items()})


def join_looks(all_looks: Sequence[Looks]) -> Looks:
    """The looks of several shapes' elements, one shape after another."""
    places = {group: None for looks in all_looks for group in looks.groups}
    numbers = {group: number for number, group in enumerate(places)}
    group = np.concatenate([np.array([numbers[g] for g in looks.groups])[looks.group] for looks in all_looks])
    sizes = {name: x.shape[1:] for looks in all_looks for name, x in looks.channels.items()}
    channels = {
        name: np.concatenate(
            [looks.channels.get(name, np.broadcast_to(np.nan, (len(looks.group), *size))) for looks in all_looks]
        )
        for name, size in sizes.items()
    }
    return Looks(group, tuple(places), channels)


def as_colours(values: np.ndarray) -> np.ndarray:
    """Colours (N, 4) from 0 to 1, from RGB or RGBA (N, 3 or 4) in unsigned integers, or in floats up to 1 or 255."""
    top = np.iinfo(values.dtype).max if values.dtype.kind == "u" else 255 if values.max(initial=0) > 1.5 else 1
    return np.concatenate([values / top, np.ones((len(values), 4 - values.shape[1]))], axis=1)


def unit(vectors: np.ndarray) -> np.ndarray:
    """`vectors` (..., 3) at length 1. Those of length 0 stay so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)
