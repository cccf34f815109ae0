"""Decoders, by the names that configs use."""

from collections.abc import Callable

from stylenet3d.networks.decoders.atlasnet import AtlasNet
from stylenet3d.networks.decoders.base import Decoder, DecoderSizes
from stylenet3d.networks.decoders.lean import LeanDecoder
from stylenet3d.networks.decoders.meshflow import MeshFlow

DECODERS: dict[str, Callable[[DecoderSizes], Decoder]] = {
    "atlasnet": AtlasNet,
    "meshflow": MeshFlow,
    "lean": LeanDecoder,
}

__all__ = ["DECODERS", "Decoder", "DecoderSizes", "MeshFlow"]
