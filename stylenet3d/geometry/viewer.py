"""Views of a shape that the user can turn."""

import html
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from stylenet3d.geometry import web
from stylenet3d.geometry.open3d_import import import_open3d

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
    """A frame for notebooks, which loads nothing from the network."""
    page = web.page("", [web.row("", [web.View("", shape.normalised())])])
    return f'<iframe srcdoc="{html.escape(page)}" width="420" height="360" style="border:0"></iframe>'


def show(shape: Shape) -> None:
    """Display inline under a Jupyter kernel. Elsewhere, block until the user closes the window."""
    if "ipykernel" in sys.modules:
        from IPython.display import display

        display(shape)
        return
    geometry = to_open3d(shape.normalised())  # OpenGL works in float32
    import_open3d().visualization.draw_geometries([geometry], window_name="stylenet3d", mesh_show_back_face=True)
