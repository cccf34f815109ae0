"""Views of a shape that the user can turn."""

from __future__ import annotations

import html
import sys
from typing import TYPE_CHECKING, Any

import numpy as np
import trimesh

from stylenet3d.geometry.open3d_import import import_open3d
from stylenet3d.geometry.render import as_triangles
from stylenet3d.geometry.writing import matte_mesh

if TYPE_CHECKING:
    from stylenet3d.geometry.shape import Shape


def to_open3d(shape: Shape) -> Any:
    """An Open3D `TriangleMesh` with normals, or a `PointCloud`."""
    o3d = import_open3d()
    vertices = o3d.utility.Vector3dVector(shape.vertices)
    if shape.faces is None:
        return o3d.geometry.PointCloud(vertices)
    mesh = o3d.geometry.TriangleMesh(vertices, o3d.utility.Vector3iVector(shape.faces.astype(np.int32)))
    return mesh.compute_triangle_normals()


def to_html(shape: Shape) -> str:
    """A frame with trimesh's three.js viewer inside it, which loads nothing from the network."""
    from trimesh.viewer.notebook import scene_to_html

    scene = trimesh.Scene(matte_mesh(*as_triangles(shape.normalised())))
    scene.set_camera(angles=(-0.4, 0.6, 0), distance=2.6, center=(0, 0, 0))
    return f'<iframe srcdoc="{html.escape(scene_to_html(scene))}" width="420" height="360" style="border:0"></iframe>'


def show(shape: Shape) -> None:
    """Display inline under a Jupyter kernel. Elsewhere, block until the user closes the window."""
    if "ipykernel" in sys.modules:
        from IPython.display import display

        display(shape)
        return
    geometry = to_open3d(shape.normalised())  # OpenGL works in float32
    import_open3d().visualization.draw_geometries([geometry], window_name="stylenet3d", mesh_show_back_face=True)
