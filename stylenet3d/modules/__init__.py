"""The LightningModules, one for each method."""

from stylenet3d.modules.base import ShapeTranslator
from stylenet3d.modules.cpt import CPTModule
from stylenet3d.modules.edit import EditModule
from stylenet3d.modules.logan import LOGANModule
from stylenet3d.modules.psnet import PSNetModule
from stylenet3d.modules.style_transfer import StyleTransferModule
from stylenet3d.modules.unist import UNISTModule

_TRANSLATORS = CPTModule, EditModule, LOGANModule, StyleTransferModule, UNISTModule
METHODS: dict[str, type[ShapeTranslator]] = {method.__name__: method for method in _TRANSLATORS}

__all__ = [
    "METHODS",
    "CPTModule",
    "EditModule",
    "LOGANModule",
    "PSNetModule",
    "ShapeTranslator",
    "StyleTransferModule",
    "UNISTModule",
]
