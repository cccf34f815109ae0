"""Reading GLB and glTF. trimesh decodes the geometry. It would rewrite materials and images, so they go round it."""

import base64
import io
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from stylenet3d.geometry.formats.limits import CUT_SHORT, check_size
from stylenet3d.geometry.formats.references import as_texture, referenced_file
from stylenet3d.geometry.looks import Group, Material, Texture, as_colours, unit
from stylenet3d.geometry.shape import Shape, join, with_vertex_looks

Json = dict[str, Any]

_DECODED_MODES = (0, 1, 4, 5)  # points, lines, triangles and strips: trimesh gives a geometry for each, in order
_RAW_ATTRIBUTES = ("TEXCOORD_0", "TEXCOORD_1", "COLOR_0")
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}


def read_gltf(path: Path) -> Shape:
    """The default scene, with every node's transform applied."""
    import trimesh  # slow to import, and other formats do without it

    tree, binary = _split_container(path.read_bytes())
    if compressed := _COMPRESSIONS.intersection(tree.get("extensionsRequired", [])):
        raise ValueError(f"it is compressed with {compressed.pop()}; export it without compression")
    _check_counts(tree)
    buffers = {}
    for number, buffer in enumerate(tree.get("buffers", [])):
        if (data := _fetch(buffer["uri"], path.parent) if "uri" in buffer else binary) is None:
            raise ValueError(f"its buffer {buffer.get('uri')} is not in its folder")
        if len(data) < buffer["byteLength"]:
            raise ValueError(CUT_SHORT)
        buffers[str(number)], buffer["uri"] = data, str(number)

    textures = [_texture(tree, texture, buffers, path.parent) for texture in tree.get("textures", [])]
    materials = [Material(_linked(material, textures)) for material in tree.get("materials", [])]
    primitives = [
        p for mesh in tree.get("meshes", []) for p in mesh["primitives"] if p.get("mode", 4) in _DECODED_MODES
    ]
    for attributes in (primitive["attributes"] for primitive in primitives):  # trimesh hands on those that start so
        attributes |= {f"_{name}": attributes[name] for name in _RAW_ATTRIBUTES if name in attributes}
    scene = trimesh.exchange.gltf.load_gltf(io.BytesIO(json.dumps(tree).encode()), buffers, skip_materials=True)

    graph, parts = trimesh.scene.transforms.SceneGraph(scene["base_frame"]), []
    for edge in scene["graph"]:
        graph.update(**edge)
    for (name, geometry), primitive in zip(scene["geometry"].items(), primitives, strict=True):
        material = materials[primitive["material"]] if "material" in primitive else None
        for node in graph.geometry_nodes.get(name, []) * ("entities" not in geometry):
            parts.append(_placed(geometry, graph[node][0], Group(node, material)))
    return join([part for part in parts if part.faces is not None] or parts or [Shape(np.zeros((0, 3)))])


def _check_counts(tree: Json) -> None:
    """Instances and accessors with no buffer let a small file ask for any amount of memory."""
    counts = [accessor["count"] for accessor in tree.get("accessors", [])]
    check_size(4 * sum(counts))
    placed = [p for node in tree.get("nodes", []) if "mesh" in node for p in tree["meshes"][node["mesh"]]["primitives"]]
    corners = sum(counts[p.get("indices", p["attributes"]["POSITION"])] for p in placed if p.get("mode", 4) >= 4)
    check_size(triangles=corners // 3, points=sum(counts[p["attributes"]["POSITION"]] for p in placed))


def _split_container(data: bytes) -> tuple[Json, bytes | None]:
    """The JSON tree, and a GLB's binary chunk."""
    if not data.startswith(b"glTF"):
        return json.loads(data), None
    total, size = struct.unpack_from("<II", data, 8)
    if total > len(data):
        raise ValueError(CUT_SHORT)
    return json.loads(data[20 : 20 + size]), data[28 + size :]


def _fetch(uri: str, folder: Path) -> bytes | None:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    file = referenced_file(folder, unquote(uri))
    return file.read_bytes() if file else None


def _texture(tree: Json, texture: Json, buffers: dict[str, bytes], folder: Path) -> Texture | None:
    if (source := texture.get("extensions", {}).get("EXT_texture_webp", texture).get("source")) is None:
        return None
    image, sampler = tree["images"][source], tree["samplers"][texture["sampler"]] if "sampler" in texture else None
    if "uri" in image:
        return as_texture(_fetch(image["uri"], folder), sampler)
    view = tree["bufferViews"][image["bufferView"]]
    start = view.get("byteOffset", 0)
    return as_texture(buffers[str(view["buffer"])][start : start + view["byteLength"]], sampler)


def _linked(node: Json, textures: list[Texture | None]) -> Json:
    """A material with its textures in place of their indices, less those that are missing."""
    linked = {}
    for key, value in node.items():
        if not isinstance(value, dict):
            linked[key] = value
        elif not key.endswith("Texture"):
            linked[key] = _linked(value, textures)
        elif texture := textures[value["index"]]:
            linked[key] = value | {"index": texture}
    return linked


def _placed(geometry: Json, matrix: np.ndarray, group: Group) -> Shape:
    linear, faces, raw = matrix[:3, :3], geometry.get("faces"), geometry.get("vertex_attributes", {})
    if faces is not None and np.linalg.det(linear) < 0:
        faces = faces[:, ::-1]
    normals, colours = geometry.get("vertex_normals"), raw.get("_COLOR_0", geometry.get("vertex_colors"))
    return with_vertex_looks(
        geometry["vertices"] @ linear.T + matrix[:3, 3],
        faces,
        group,
        normals=None if normals is None else unit(normals @ np.linalg.pinv(linear)),
        colours=None if colours is None else as_colours(colours),
        uv=_from_lower_left(raw.get("_TEXCOORD_0")),
        uv1=_from_lower_left(raw.get("_TEXCOORD_1")),
    )


def _from_lower_left(uv: np.ndarray | None) -> np.ndarray | None:
    if uv is None:
        return None
    return uv / (1 if uv.dtype.kind == "f" else np.iinfo(uv.dtype).max) * np.array([1.0, -1.0]) + [0, 1]
