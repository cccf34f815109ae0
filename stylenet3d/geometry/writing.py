"""Shapes to files."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import trimesh

from stylenet3d.errors import InputError
from stylenet3d.files import replacing

if TYPE_CHECKING:
    from stylenet3d.geometry.shape import Shape


def write_shape(shape: Shape, path: Path) -> None:
    """Write `shape` in the format that the suffix of `path` names."""
    writer = WRITERS.get(path.suffix.lower().lstrip("."))
    if writer is None:
        raise InputError(f"{path}: cannot write this format; choose from {', '.join(WRITERS)}")
    with replacing(path) as scratch:
        writer(shape, scratch)


def matte_mesh(vertices: np.ndarray, faces: np.ndarray) -> trimesh.Trimesh:
    """A mesh with a plain material. glTF's default is dark metal, and hides the backs of open patches."""
    material = trimesh.visual.material.PBRMaterial(baseColorFactor=(90, 98, 112), metallicFactor=0.0, doubleSided=True)
    return trimesh.Trimesh(vertices, faces, visual=trimesh.visual.TextureVisuals(material=material), process=False)


def _write_glb(shape: Shape, path: Path) -> None:
    # glTF's vertices are float32, so the offset goes into the node's transform, which is text.
    centre = shape.bounding_ball[0]
    local = shape.vertices - centre
    geometry = trimesh.PointCloud(local) if shape.faces is None else matte_mesh(local, shape.faces)
    scene, transform = trimesh.Scene(), np.eye(4)
    transform[:3, 3] = centre
    scene.add_geometry(geometry, transform=transform)
    path.write_bytes(trimesh.exchange.gltf.export_glb(scene))


def _write_obj(shape: Shape, path: Path) -> None:
    lines = [f"v {x!r} {y!r} {z!r}\n" for x, y, z in shape.vertices.tolist()]
    if shape.faces is not None:
        lines += [f"f {a} {b} {c}\n" for a, b, c in (shape.faces + 1).tolist()]
    path.write_text("".join(lines))


def _write_ply(shape: Shape, path: Path) -> None:
    # trimesh would round the coordinates to float32.
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(shape.vertices)}"]
    header += [f"property double {axis}" for axis in "xyz"]
    body = shape.vertices.astype("<f8").tobytes()
    if shape.faces is not None:
        header += [f"element face {len(shape.faces)}", "property list uchar int vertex_indices"]
        rows = np.full(len(shape.faces), 3, [("corners", "u1"), ("indices", "<i4", 3)])
        rows["indices"] = shape.faces
        body += rows.tobytes()
    path.write_bytes("\n".join([*header, "end_header\n"]).encode() + body)


def _write_npy(shape: Shape, path: Path) -> None:
    with path.open("wb") as file:
        np.save(file, shape.points)


WRITERS: dict[str, Callable[[Shape, Path], None]] = {
    "glb": _write_glb,
    "obj": _write_obj,
    "ply": _write_ply,
    "npy": _write_npy,
}
