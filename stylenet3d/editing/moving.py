"""Moving a shape's vertices."""

from dataclasses import replace

import numpy as np

from stylenet3d.geometry import Shape
from stylenet3d.geometry.looks import unit


def moved(shape: Shape, vertices: np.ndarray) -> Shape:
    """`shape` with new `vertices` (V, 3). A mesh's stored normals turn with the surface, so smooth shading stays so."""
    result = replace(shape, vertices=vertices)
    if shape.faces is None or shape.looks is None or (normals := shape.looks.channels.get("normals")) is None:
        return result
    # Corners that share a normal must still share one, so the turn is averaged over each vertex's faces.
    turns = np.cross(shape.face_normals, result.face_normals) * shape.face_areas[:, None]
    weights = np.bincount(shape.faces.ravel(), np.repeat(shape.face_areas, 3), len(vertices)) + 1e-300
    turns = np.column_stack([np.bincount(shape.faces.ravel(), np.repeat(x, 3), len(vertices)) for x in turns.T])
    normals = unit(normals + np.cross((turns / weights[:, None])[shape.faces], normals))
    return replace(result, looks=shape.looks.with_channels(normals=normals))
