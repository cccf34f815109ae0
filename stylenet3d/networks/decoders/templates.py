"""The meshes that decoders deform, as vertices (V, D) and triangles (F, 3)."""

import torch
import trimesh
from torch import Tensor


def square(side: int) -> tuple[Tensor, Tensor]:
    """A grid of `side` x `side` vertices on the unit square."""
    steps = torch.linspace(0, 1, side)
    corner = torch.arange(side * side).view(side, side)[:-1, :-1].reshape(-1, 1, 1)
    return torch.cartesian_prod(steps, steps), (corner + torch.tensor([[0, side, 1], [1, side, side + 1]])).view(-1, 3)


def sphere(subdivisions: int) -> tuple[Tensor, Tensor]:
    """The unit icosphere: 642 vertices at three subdivisions, 2,562 at four."""
    return _tensors(trimesh.creation.icosphere(subdivisions))


def cube() -> tuple[Tensor, Tensor]:
    """The cube from -1 to 1."""
    return _tensors(trimesh.creation.box(extents=(2, 2, 2)))


def repeat_faces(faces: Tensor, vertices: int, copies: int) -> Tensor:
    """The triangles (copies * F, 3) of `copies` templates of `vertices` vertices each, stored one after another."""
    return (faces + vertices * torch.arange(copies)[:, None, None]).flatten(0, 1)


def _tensors(mesh: trimesh.Trimesh) -> tuple[Tensor, Tensor]:
    return torch.tensor(mesh.vertices, dtype=torch.float32), torch.tensor(mesh.faces, dtype=torch.int64)
