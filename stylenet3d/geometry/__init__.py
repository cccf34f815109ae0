"""Shapes in memory, in files and in pictures. Nothing here imports PyTorch."""

from stylenet3d.geometry.reading import ShapeLike, as_shape, find_shapes, read_shape
from stylenet3d.geometry.shape import Shape, join

__all__ = ["Shape", "ShapeLike", "as_shape", "find_shapes", "join", "read_shape"]
