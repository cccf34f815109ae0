"""Reading, writing and inspecting shapes."""

import json
from pathlib import Path

import numpy as np
import pytest
import trimesh

from stylenet3d import InputError, Shape, read_shape
from stylenet3d.geometry import find_shapes
from stylenet3d.geometry.viewer import to_open3d
from stylenet3d.synthetic import chair

POINTS = [[0.5, 1.0, -2.0], [3.0, 4.25, 5.0], [6.0, 7.0, 8.5]]
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


@pytest.mark.parametrize("suffix", ["obj", "ply", "glb"])
@pytest.mark.parametrize("kind", ["mesh", "cloud"])
def test_saving_keeps_millimetres_far_from_the_origin(suffix, kind):
    mesh = chair(0, arms=True)
    shape = Shape(mesh.vertices + np.array([6e5, 5e6, 200]), mesh.faces if kind == "mesh" else None)
    shape.save(f"shape.{suffix}")
    again = read_shape(f"shape.{suffix}")
    np.testing.assert_allclose(again.vertices, shape.vertices, rtol=0, atol=1e-6)
    assert np.array_equal(again.faces, shape.faces)


def test_npy_holds_the_points():
    chair(0, arms=True).save("chair.npy")
    assert np.array_equal(read_shape("chair.npy").points, chair(0, arms=True).points)


def test_inspect_applies_scene_transforms(run):
    scene = trimesh.Scene()
    for x in 0, 5:
        scene.add_geometry(trimesh.creation.box(), transform=trimesh.transformations.translation_matrix([x, 0, 0]))
    scene.export("boxes.glb")
    facts = json.loads(run("inspect", "boxes.glb", "--json").out)
    assert facts == {"kind": "mesh", "min": [-0.5, -0.5, -0.5], "max": [5.5, 0.5, 0.5], "area": 12}


def test_inspect_counts_only_finite_points(run):
    np.save("cloud.npy", [*POINTS, [np.nan, 0, 0]])
    facts = json.loads(run("inspect", "cloud.npy", "--json").out)
    assert facts == {"kind": "cloud", "min": POINTS[0], "max": POINTS[2], "points": 3}


@pytest.mark.parametrize("heading", ["", "\ufeff", "x,y,z\n", "3\n", "\n \n", "Scan of a chair\n# 1 2 3\n"])
@pytest.mark.parametrize("separator", [" ", "\t", ",", ", ", ";"])
def test_text_clouds_as_people_save_them(heading, separator):
    Path("é.CSV").write_bytes((heading + "".join(separator.join(map(str, p)) + "\r\n" for p in POINTS)).encode())
    assert read_shape("é.CSV").points.tolist() == POINTS


def test_named_columns_are_taken_by_name():
    Path("named.csv").write_text('"id","Z","Y","X"\n' + "".join(f'"p","{z}","{y}","{x}"\n,,,\n' for x, y, z in POINTS))
    assert read_shape("named.csv").points.tolist() == POINTS


def test_a_concave_polygon_keeps_its_hollow():
    corners = "".join(f"v {x} {y} 0\r\n" for x, y in [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)])
    Path("ell.obj").write_bytes(f"# caf\xe9\r\n{corners}f 1 2 3 \\\r\n 4 5 -1\r\n".encode("latin1"))
    assert read_shape("ell.obj").face_areas.sum() == 3


def test_pcd():
    header = "VERSION .7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 3\nHEIGHT 1\nPOINTS 3\nDATA ascii\n"
    Path("cloud.pcd").write_text(header + "".join(f"{x} {y} {z}\n" for x, y, z in POINTS))
    assert read_shape("cloud.pcd").points.tolist() == POINTS


def test_a_stray_vertex_does_not_move_the_bounds():
    Shape([[0, 0, 0], [99, 99, 99], [1, 0, 0], [0, 1, 0]], [[0, 2, 3]]).save("stray.ply")
    shape = read_shape("stray.ply")
    assert shape.vertices.max() == 1 and shape.face_areas.tolist() == [0.5]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("empty.obj", "", "empty"),
        ("words.obj", "hello\n", "no faces"),
        ("words.ply", "hello\n", "cannot be read as PLY"),
        ("words.npy", "hello\n", "cannot be read as NPY"),
        ("flat.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no area"),
        ("beyond.obj", TRIANGLE + "f 1 2 9\n", "does not exist"),
        ("quad.obj", TRIANGLE + "f 1 2 3\nf 1 2 3 9\n", "does not exist"),
        ("pentagon.obj", TRIANGLE + "v 1 1 1\nf 1 2 3\nf 1 2 3 4 9\n", "does not exist"),
        ("cut.obj", TRIANGLE + "v 1 2", "v 1 2"),
        ("commas.obj", TRIANGLE.replace("v 1", "v 1,5") + "f 1 2 3\n", "1,5"),
        ("nan.obj", TRIANGLE.replace("v 1", "v nan") + "f 1 2 3\n", "finite"),
        ("one.xyz", "1 2 3\n1 2 3\n", "one place"),
        ("commas.xyz", "1,5 2,5 3,5\n4,5 5,5 6,5\n", "decimals"),
        ("dirty.csv", "x,y,z\nn/a,2,3\n4,5,6\n7,8,9\n", "n/a"),
        ("model.fbx", "hello\n", "unknown format"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(run, name, text, cause):
    Path(name).write_text(text)
    line = run("inspect", name).error
    assert name in line and cause in line


def test_npy_files_cannot_hold_pickles():
    np.save("objects.npy", np.array([{}], object))
    with pytest.raises(InputError, match="Python objects"):
        read_shape("objects.npy")


def test_folders_are_searched_past_stray_files_and_loops(tmp_path):
    for name in "a.OBJ", "deep/b.npy", "._a.obj", ".git/c.obj", "wood.png", "credits.csv":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    assert find_shapes(tmp_path) == [tmp_path / "a.OBJ", tmp_path / "deep" / "b.npy"]


def test_meshes_are_sampled_by_area():
    shape = Shape([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [3, 0, 1], [0, 1, 1]], [[0, 1, 2], [3, 4, 5]])
    assert shape.sample(20_000).mean(0) == pytest.approx([5 / 6, 1 / 3, 0.75], abs=0.02)


def test_the_viewer_gets_the_whole_shape():
    mesh = chair(0, arms=True)
    assert to_open3d(mesh).get_surface_area() == pytest.approx(mesh.face_areas.sum())
    assert len(to_open3d(Shape(mesh.points)).points) == 2500
