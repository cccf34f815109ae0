"""The LightningModules, one for each method."""

from stylenet3d.modules.base import ShapeTranslator
from stylenet3d.modules.edit import EditModule
from stylenet3d.modules.style_transfer import StyleTransferModule

METHODS: dict[str, type[ShapeTranslator]] = {method.__name__: method for method in (EditModule, StyleTransferModule)}

__all__ = ["METHODS", "EditModule", "ShapeTranslator", "StyleTransferModule"]
