"""PLY meshes and clouds."""

import re
from pathlib import Path

import numpy as np

from stylenet3d.geometry.formats.ply_elements import Table, read_tables
from stylenet3d.geometry.formats.polygons import triangulate
from stylenet3d.geometry.formats.references import as_texture, referenced_file
from stylenet3d.geometry.looks import Group, Looks, as_colours, matte
from stylenet3d.geometry.shape import Shape, vertex_values, with_vertex_looks


def read_ply(path: Path) -> Shape:
    """The mesh or cloud, with its colours and normals, and its texture if a comment names one."""
    header, tables = read_tables(path.read_bytes())
    if "vertex" not in tables or (points := _columns(tables["vertex"], "x y z")) is None:
        return Shape(np.zeros((0, 3)))
    vertex, face = tables["vertex"], tables.get("face")
    given = {"normals": _columns(vertex, "nx ny nz"), "colours": _colours(vertex)}
    if face is None:
        return with_vertex_looks(points, None, None, **given)

    key = "vertex_indices" if "vertex_indices" in face.lengths else "vertex_index"
    corners = face.values[key].astype(int)
    triangles, polygons = triangulate(points.astype(float), corners, face.lengths[key])
    given["uv"] = _columns(vertex, "s t", "u v", "texture_u texture_v")
    shape = with_vertex_looks(points, corners[triangles], None, **given)
    channels = dict(shape.looks_or_plain.channels)
    if "colours" not in channels and (colours := _colours(face)) is not None:
        channels["colours"] = np.repeat(colours[polygons, None], 3, axis=1)
    if len(uv := face.values.get("texcoord", np.zeros(0))) == 2 * len(corners):
        channels["uv"] = uv.astype(float).reshape(-1, 2)[triangles]
    return Shape(shape.vertices, shape.faces, Looks(shape.looks_or_plain.group, (_group(header, path),), channels))


def _columns(table: Table, *spellings: str) -> np.ndarray | None:
    """The properties (N, C) of the first of `spellings` that the table has whole."""
    names = next((names for names in map(str.split, spellings) if set(names) <= table.values.keys()), None)
    return np.column_stack([table.values[name] for name in names]) if names else None


def _colours(table: Table) -> np.ndarray | None:
    values = _columns(table, "red green blue alpha", "red green blue", "diffuse_red diffuse_green diffuse_blue")
    return None if values is None else as_colours(values)


def _group(header: str, path: Path) -> Group:
    for name in re.findall("comment texturefile(.*)", header, re.IGNORECASE):
        if (image := referenced_file(path.parent, name)) and (texture := as_texture(image.read_bytes())):
            return Group("", matte("material", (1, 1, 1, 1), baseColorTexture={"index": texture}))
    return Group()


def encode_ply(shape: Shape) -> bytes:
    """A binary file with colours and normals. trimesh would round the coordinates to float32."""
    fields = [(("x", "y", "z"), "double", shape.vertices)]
    if (normals := vertex_values(shape, "normals")) is not None and shape.faces is None:
        fields.append((("nx", "ny", "nz"), "float", normals))
    if (colours := vertex_values(shape, "colours")) is not None:
        fields.append((("red", "green", "blue", "alpha"), "uchar", (255 * colours.clip(0, 1)).round()))  # type: ignore[arg-type]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(shape.vertices)}"]
    header += [f"property {kind} {name}" for names, kind, _ in fields for name in names]
    types = {"double": "<f8", "float": "<f4", "uchar": "u1"}
    body = np.hstack([np.ascontiguousarray(values, types[kind]).view("u1") for _, kind, values in fields]).tobytes()
    if shape.faces is not None:
        header += [f"element face {len(shape.faces)}", "property list uchar int vertex_indices"]
        rows = np.full(len(shape.faces), 3, [("corners", "u1"), ("indices", "<i4", 3)])
        rows["indices"] = shape.faces
        body += rows.tobytes()
    return "\n".join([*header, "end_header\n"]).encode() + body
