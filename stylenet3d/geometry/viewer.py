"""An interactive window on a shape."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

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


def show(shape: Shape) -> None:
    """Block until the user closes the window. The shape is normalised, since OpenGL works in float32."""
    geometry = to_open3d(shape.normalised())
    import_open3d().visualization.draw_geometries([geometry], window_name="stylenet3d", mesh_show_back_face=True)
