"""Writing GLB: a node for each group, with its material and images as they were read."""

import io
import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np

from stylenet3d.geometry.formats.references import open_texture
from stylenet3d.geometry.looks import Texture, matte, unit
from stylenet3d.geometry.rows import number_rows
from stylenet3d.geometry.shape import Shape

PLAIN = matte("plain", (0.62, 0.65, 0.69, 1))
_WHITE = matte("plain", (1, 1, 1, 1))  # vertex colours are multiplied by it
_ATTRIBUTES = {"uv": "TEXCOORD_0", "uv1": "TEXCOORD_1", "normals": "NORMAL", "colours": "COLOR_0"}
_FLOAT, _UNSIGNED, _POINTS, _TRIANGLES = 5126, 5125, 0, 4


def encode_glb(shape: Shape) -> bytes:
    """The file's bytes. glTF's vertices are float32, so an offset that would cost precision goes into the nodes."""
    centre, radius = shape.bounding_ball
    offset = centre * (np.abs(centre).max() > 8 * radius)
    document, looks = _Document(), shape.looks_or_plain
    for number in np.unique(looks.group):
        group = looks.groups[number]
        part = shape if len(looks.groups) == 1 else shape.take(looks.group == number)
        primitive = _primitive(document, part, offset)
        material = group.material or (_WHITE if "COLOR_0" in primitive["attributes"] else PLAIN)
        primitive["material"] = document.once(material, "materials", lambda m: document.unlinked(m.gltf))
        name = group.name or "shape"
        mesh = document.add("meshes", {"name": name, "primitives": [primitive]})
        document.add("nodes", {"name": name, "mesh": mesh, "translation": offset.tolist()})
    return document.encode()


def _primitive(document: _Document, part: Shape, offset: np.ndarray) -> dict[str, Any]:
    """A vertex is repeated where its corners differ in any channel. Otherwise vertices keep their order."""
    columns, given = {}, part.looks_or_plain.channels
    for name, values in given.items():
        if not np.isnan(values).all():
            columns[name] = np.nan_to_num(values, nan=float(name == "colours")).reshape(-1, values.shape[2])
    if "normals" in columns:
        lacking = ~columns["normals"].any(1, keepdims=True)
        flat = np.repeat(part.face_normals, 3, axis=0) if part.faces is not None else np.zeros(3)
        columns["normals"] = unit(np.where(lacking, flat + np.array([0, 1e-9, 0]), columns["normals"]))
    corners = part.corners.ravel()
    indices, first = number_rows(np.column_stack([corners, *columns.values()]), order=corners)

    attributes = {"POSITION": document.accessor(part.vertices[corners[first]] - offset)}
    for name, values in columns.items():
        from_top = values[first] * [1, -1] + [0, 1] if name.startswith("uv") else values[first]
        attributes[_ATTRIBUTES[name]] = document.accessor(from_top)
    if part.faces is None:
        return {"attributes": attributes, "mode": _POINTS}
    return {"attributes": attributes, "mode": _TRIANGLES, "indices": document.accessor(indices)}


class _Document:
    def __init__(self) -> None:
        self.tree: dict[str, list[Any]] = defaultdict(list)
        self.binary, self.extensions = bytearray(), set[str]()
        self.written: dict[object, int] = {}

    def add(self, kind: str, entry: object) -> int:
        self.tree[kind].append(entry)
        return len(self.tree[kind]) - 1

    def once(self, key: Any, kind: str, entry: Any) -> int:
        """The position of `entry(key)`, which is added the first time."""
        if key not in self.written:
            self.written[key] = self.add(kind, entry(key))
        return self.written[key]

    def view(self, data: bytes) -> int:
        start = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": len(data)})

    def accessor(self, values: np.ndarray) -> int:
        """Indices (N,), or vectors (N, C)."""
        if values.ndim == 1:
            values, entry = values.astype("<u4"), {"type": "SCALAR", "componentType": _UNSIGNED}
        else:
            values, entry = values.astype("<f4"), {"type": f"VEC{values.shape[1]}", "componentType": _FLOAT}
            entry |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        return self.add("accessors", entry | {"count": len(values), "bufferView": self.view(values.tobytes())})

    def unlinked(self, node: Any) -> Any:
        """A material with an index in place of each texture."""
        if isinstance(node, Texture):
            return self.once(node, "textures", self._texture)
        if not isinstance(node, dict):
            return node
        self.extensions.update(node.get("extensions", ()))
        return {key: self.unlinked(value) for key, value in node.items()}

    def _texture(self, texture: Texture) -> dict[str, int]:
        image, data = open_texture(texture), texture.data
        if image.format not in ("PNG", "JPEG", "MPO"):  # all that glTF holds; MPO is a camera's JPEG
            image.convert("RGBA").save(file := io.BytesIO(), "PNG", compress_level=1)
            data = file.getvalue()
        kind = "image/jpeg" if image.format in ("JPEG", "MPO") else "image/png"
        source = self.add("images", {"bufferView": self.view(data), "mimeType": kind})
        return {"source": source} | ({"sampler": self.add("samplers", texture.sampler)} if texture.sampler else {})

    def encode(self) -> bytes:
        tree = {"asset": {"version": "2.0", "generator": "stylenet3d"}, "scene": 0, **self.tree}
        tree["scenes"] = [{"nodes": list(range(len(self.tree["nodes"])))}]
        tree["buffers"] = [{"byteLength": len(self.binary)}]
        text = json.dumps(tree | ({"extensionsUsed": sorted(self.extensions)} if self.extensions else {})).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.binary), len(text), b"JSON")
        return header + text + struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
