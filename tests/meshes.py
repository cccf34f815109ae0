"""Meshes as designers make them, and what must hold of an edited one."""

import io
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from stylenet3d.geometry.looks import Group, Looks, Texture, matte


def png(colour):
    Image.new("RGB", (4, 4), colour).save(data := io.BytesIO(), "png")
    return data.getvalue()


def textured(mesh, name="oak", colour="peru"):
    """`mesh` with a texture and its own UVs on most faces, and a plain material on those near the floor."""
    wood = matte(name, [1, 1, 1, 1], baseColorTexture={"index": Texture(png(colour))})
    groups = Group("frame", wood), Group("feet", matte("rubber", [0.1, 0.1, 0.1, 1]))
    is_low = mesh.vertices[mesh.faces][..., 1].max(1) < 0.1
    uv = np.random.default_rng(0).integers(1024, size=(len(mesh.faces), 3, 2)) / 1024
    return replace(mesh, looks=Looks(is_low.astype(int), groups, {"uv": uv}))


def fused(mesh):
    return runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/fuse.py"))["fused"](mesh, cells=64)


def faces_by_place(mesh):
    """Each face's material and UVs, keyed by its corners' coordinates in a file's float32."""
    looks = mesh.looks_or_plain
    materials = [group.material and (group.material.name, group.material.texture) for group in looks.groups]
    uv = looks.channels.get("uv", np.zeros((len(mesh.faces), 0)))
    places = mesh.vertices[mesh.faces].astype(np.float32)
    return {p.tobytes(): (materials[g], u.tolist()) for p, g, u in zip(places, looks.group, uv, strict=True)}


def as_trimesh(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
