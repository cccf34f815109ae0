"""Solids from meshes as people save them, and surfaces from clouds."""

import numpy as np
import pytest
import torch
import trimesh

from stylenet3d import Shape
from stylenet3d.datamodules import solids
from stylenet3d.editing.occupancy import occupancy
from stylenet3d.geometry import join

BALL = trimesh.creation.icosphere(3)
BOX = trimesh.creation.box([1, 2, 3])


def volume(shape, resolution=64):
    return occupancy(shape, resolution).mean() * shape.diagonal**3


def damaged(mesh, kind):
    vertices, faces = np.array(mesh.vertices), np.array(mesh.faces)
    holed = faces[mesh.face_normals[:, 2] < 0.9]
    return {
        "a hole": Shape(vertices, holed),
        "both ends open": Shape(vertices, faces[abs(mesh.face_normals[:, 2]) < 0.9]),
        "a hole and flipped faces": Shape(vertices, np.concatenate([holed[::2], holed[1::2, ::-1]])),
        "a hole and two-sided faces": Shape(vertices, np.concatenate([holed, holed[:, ::-1]])),
        "a hole and loose triangles": Shape(vertices[holed].reshape(-1, 3), np.arange(holed.size).reshape(-1, 3)),
        "a part inside": join([Shape(vertices, faces), Shape(vertices / 2, holed)]),
        "a cloud": Shape(Shape(vertices, faces).sample(20_000)),
    }[kind]


@pytest.mark.parametrize("mesh", [BALL, BOX])
@pytest.mark.parametrize(
    "kind",
    [
        *("a hole", "both ends open", "a hole and flipped faces", "a hole and two-sided faces"),
        *("a hole and loose triangles", "a part inside", "a cloud"),
    ],
)
def test_a_damaged_mesh_is_as_solid_as_a_whole_one(mesh, kind):
    whole = volume(Shape(mesh.vertices, mesh.faces))
    assert mesh.volume < whole < 1.2 * mesh.volume
    assert volume(damaged(mesh, kind)) == pytest.approx(whole, rel=0.08)


def test_a_bent_sheet_stays_thin_and_a_cup_stays_empty():
    bent = Shape(BOX.vertices, BOX.faces[(BOX.face_normals[:, 1:] < -0.9).any(1)])
    walls = [trimesh.creation.annulus(0.9, 1, 2), trimesh.creation.cylinder(1, segment=[[0, 0, -1], [0, 0, -0.9]])]
    cup = join([Shape(part.vertices, part.faces) for part in walls])
    assert 0 < volume(bent) < 0.1 * BOX.volume
    assert not occupancy(cup, 64)[32, 32, 32] and occupancy(cup, 64)[32, 32, 14]


def test_packed_queries_have_the_labels_of_their_places():
    ball = Shape(BALL.vertices * [1, 1, 2], BALL.faces)
    rows = torch.from_numpy(solids.pack(ball, seed=0))[None]
    assert np.array_equal(solids.unpack_voxels(rows)[0], solids.voxels_of(ball))
    for level in range(3):
        points, labels = solids.unpack_queries(rows, level, 4096)
        reach = (points * ball.diagonal / torch.tensor([1, 1, 2])).norm(dim=2)
        assert reach[labels == 1].max() < 1.03 and reach[labels == 0].min() > 0.99
    assert 0.3 < labels.mean() < 0.7  # the finest lie round the surface


def test_the_surface_of_a_cloud_is_closed_outward_and_near():
    points = 5 + 10 * Shape(BALL.vertices, BALL.faces).sample(2048)
    surface = Shape(points).surface()
    mesh = trimesh.Trimesh(surface.vertices, surface.faces)
    assert mesh.is_watertight and mesh.euler_number == 2 and mesh.volume > 0
    assert np.abs(np.linalg.norm(surface.vertices - 5, axis=1) - 10).max() < 1
