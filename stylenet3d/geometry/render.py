"""Shaded pictures of shapes, ray-cast with Open3D, so that no screen or GPU is needed."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from stylenet3d.geometry.colours import colours_at
from stylenet3d.geometry.open3d_import import import_open3d
from stylenet3d.geometry.shape import Shape, vertex_values, with_vertex_looks

Colour = tuple[int, int, int]

INPUT_COLOUR: Colour = (176, 186, 200)
RESULT_COLOUR: Colour = (240, 160, 80)

_OVERSAMPLING = 2
_CLOUD_POINTS = 8192
_OCTAHEDRON = np.concatenate([np.eye(3), -np.eye(3)])
_OCTAHEDRON_FACES = np.array([[x, y, z] for x in (0, 3) for y in (1, 4) for z in (2, 5)])
_EYE = np.array([2.3, 1.8, 3.4])
_LIGHT = np.array([-0.25, 0.8, 0.55])


def render(shape: Shape, size: int = 256, colour: Colour = INPUT_COLOUR) -> Image.Image:
    """A view from the front, right and above of a shape that lies in the unit ball, with Y up and facing +Z.

    Faces with no material or colours of their own get `colour`.
    """
    o3d = import_open3d()
    mesh = as_mesh(shape)
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(mesh.vertices.astype(np.float32), mesh.corners.astype(np.uint32))
    pixels = size * _OVERSAMPLING
    # Open3D's `up` is the direction of growing image rows.
    rays = scene.create_rays_pinhole(27.0, [0, 0, 0], _EYE.tolist(), [0, -1, 0], pixels, pixels)
    cast = scene.cast_rays(rays)
    hit = np.isfinite(cast["t_hit"].numpy())
    directions, normals = rays.numpy()[hit, 3:], cast["primitive_normals"].numpy()[hit]
    normals *= -np.sign((normals * directions).sum(1, keepdims=True))  # light whichever side faces the camera

    starts = _EYE + directions * cast["t_hit"].numpy()[hit, None] + 0.002 * normals
    to_light = np.concatenate([starts, np.broadcast_to(_LIGHT, starts.shape)], axis=1).astype(np.float32)
    lit = ~scene.test_occlusions(o3d.core.Tensor(to_light)).numpy() | (shape.faces is None)
    facing = normals @ _EYE / np.linalg.norm(_EYE)
    brightness = 0.35 + 0.35 * facing + 0.4 * lit * np.maximum(normals @ _LIGHT, 0)

    image = np.full((pixels, pixels, 3), 255, np.uint8)
    faces, weights = cast["primitive_ids"].numpy()[hit], cast["primitive_uvs"].numpy()[hit]
    weights = np.column_stack([1 - weights.sum(1), weights])
    paint = 255 * colours_at(mesh.looks_or_plain, faces, weights, np.array(colour) / 255)
    image[hit] = np.clip(brightness[:, None] * paint, 0, 255)
    return Image.fromarray(image).reduce(_OVERSAMPLING)


def render_rows(rows: Sequence[tuple[str, Sequence[Shape], Colour]], size: int = 192) -> Image.Image:
    """One picture with a captioned row for each (caption, shapes in the unit ball, colour)."""
    caption_height = 22
    picture = Image.new("RGB", (size * max(len(row[1]) for row in rows), (size + caption_height) * len(rows)), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(15)
    for row, (caption, shapes, colour) in enumerate(rows):
        top = row * (size + caption_height)
        draw.text((8, top + 4), caption, fill=(60, 60, 60), font=font)
        for column, shape in enumerate(shapes):
            picture.paste(render(shape, size, colour), (column * size, top + caption_height))
    return picture


def as_mesh(shape: Shape) -> Shape:
    """A mesh as it is, and a cloud as a small octahedron at each point, in that point's colour."""
    if shape.faces is not None:
        return shape
    points, chosen = shape.sample_elements(min(len(shape.vertices), _CLOUD_POINTS))
    vertices = points[:, None] + min(0.025, 1.2 / len(points) ** 0.5) * _OCTAHEDRON
    faces = _OCTAHEDRON_FACES + len(_OCTAHEDRON) * np.arange(len(points))[:, None, None]
    colours = vertex_values(shape, "colours")
    colours = None if colours is None else colours[chosen].repeat(len(_OCTAHEDRON), axis=0)
    return with_vertex_looks(vertices.reshape(-1, 3), faces.reshape(-1, 3), colours=colours)
