"""PLY meshes and clouds."""

from pathlib import Path

import numpy as np
import trimesh

from stylenet3d.geometry.formats.references import as_texture, referenced_file
from stylenet3d.geometry.looks import Group, Looks, as_colours, matte
from stylenet3d.geometry.shape import Shape, vertex_values, with_vertex_looks


def read_ply(path: Path) -> Shape:
    """The mesh or cloud, with its colours and normals, and its texture if a comment names one."""
    with path.open("rb") as file:
        loaded = trimesh.exchange.ply.load_ply(file, skip_materials=True, fix_texture=False)
    read = {name: value for name, value in loaded.items() if value is not None}
    if not len(read.get("vertices", ())):
        return Shape(np.zeros((0, 3)))
    faces = trimesh.geometry.triangulate_quads(read["faces"]) if len(read.get("faces", ())) else None
    colours = read.get("vertex_colors")
    shape = with_vertex_looks(
        read["vertices"],
        faces,
        normals=read.get("vertex_normals"),
        colours=None if colours is None else as_colours(np.asarray(colours)),
    )
    if faces is None:
        return shape
    channels, raw = dict(shape.looks_or_plain.channels), read["metadata"]["_ply_raw"]
    if colours is None and len(read.get("face_colors", ())) == len(faces):
        channels["colours"] = np.repeat(as_colours(np.asarray(read["face_colors"]))[:, None], 3, axis=1)
    if (uv := _texture_coordinates(raw, faces)) is not None:
        channels["uv"] = uv
    return Shape(shape.vertices, faces, Looks(shape.looks_or_plain.group, (_group(path),), channels))


def _texture_coordinates(raw: dict, faces: np.ndarray) -> np.ndarray | None:
    """(F, 3, 2), from the vertices' properties or from the triangles'."""
    vertex, face = raw["vertex"], raw["face"]
    for names in ("s", "t"), ("u", "v"), ("texture_u", "texture_v"):
        if set(names) <= set(vertex["properties"]):
            return np.column_stack([vertex["data"][name] for name in names]).astype(float)[faces]
    if "texcoord" in face["properties"]:
        lists = face["data"]["texcoord"]
        values = lists["f1"] if lists.dtype.names else lists
        if values.shape == (len(faces), 6):
            return values.astype(float).reshape(-1, 3, 2)
    return None


def _group(path: Path) -> Group:
    with path.open("rb") as file:
        for line in file:
            if line.startswith(b"end_header"):
                break
            if line.lower().startswith(prefix := b"comment texturefile"):
                image = referenced_file(path.parent, line[len(prefix) :].decode(errors="replace"))
                if texture := image and as_texture(image.read_bytes()):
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
