"""The LightningModules, one for each method."""

from stylenet3d.modules.base import ShapeTranslator
from stylenet3d.modules.style_transfer import StyleTransferModule

METHODS: dict[str, type[ShapeTranslator]] = {method.__name__: method for method in (StyleTransferModule,)}

__all__ = ["METHODS", "ShapeTranslator", "StyleTransferModule"]
