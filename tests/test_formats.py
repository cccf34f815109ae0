"""Each format as programs really write it, and as accidents leave it."""

import json
import os
import resource
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh

from stylenet3d import InputError, Shape, read_shape
from stylenet3d.geometry.formats import limits
from stylenet3d.geometry.shape import vertex_values, with_vertex_looks
from stylenet3d.synthetic import chair

# An L of area 3, a dart of area 1 whose shorter diagonal lies outside it, and a triangle of area 0.5.
OUTLINES = [
    [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)],
    [(0, -0.25), (9, 0), (0, 0.25), (5, 0)],
    [(0, 0), (1, 0), (0, 1)],
]
VERTICES = np.array([(x, y, z) for z, outline in enumerate(OUTLINES) for x, y in outline], float)
POLYGONS = np.split(np.arange(13), [6, 10])
ROWS = "".join(f"{x} {y} {z}\n" for x, y, z in VERTICES)
LISTS = "".join(f"{len(p)} {' '.join(map(str, p))}\n" for p in POLYGONS)


def ply(form, count=13):
    header = f"ply\nformat {form} 1.0\nelement vertex {count}\n" + "".join(f"property double {x}\n" for x in "xyz")
    header += "element face 3\nproperty list uchar int vertex_indices\nend_header\n"
    if form == "ascii":
        return (header + ROWS + LISTS).encode()
    order = ">" if "big" in form else "<"
    faces = b"".join(struct.pack(f"{order}B{len(p)}i", len(p), *p) for p in POLYGONS)
    return header.encode() + VERTICES.astype(f"{order}f8").tobytes() + faces


def pcd(form, count=13):
    header = f"VERSION .7\nFIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nCOUNT 1 1 1\nWIDTH {count}\nHEIGHT 1\nPOINTS {count}\n"
    return f"{header}DATA {form}\n".encode() + (ROWS.encode() if form == "ascii" else VERTICES.tobytes())


MESHES = {
    "text.ply": ply("ascii"),
    "crlf.ply": ply("ascii").replace(b"\n", b"\r\n"),
    "little.ply": ply("binary_little_endian"),
    "big.ply": ply("binary_big_endian"),
    "plain.off": f"OFF\n# notes\n13 3 0\n\n{ROWS}{LISTS}".encode(),
    "glued.off": f"OFF13 3 0\n{ROWS}{LISTS}".encode(),
    "plain.obj": "".join(
        [f"v {row}\n" for row in ROWS.splitlines()] + [f"f {' '.join(map(str, p + 1))}\n" for p in POLYGONS]
    ).encode(),
}
CLOUDS = {"text.pcd": pcd("ascii"), "binary.pcd": pcd("binary"), "counted.pts": f"13\n{ROWS}".encode()}


@pytest.mark.parametrize("name", MESHES)
def test_mixed_and_concave_polygons_keep_their_area_and_side(name):
    Path(name).write_bytes(MESHES[name])
    shape = read_shape(name)
    assert shape.face_areas.sum() == pytest.approx(4.5) and (shape.face_normals[:, 2] > 0).all()


@pytest.mark.parametrize("name", CLOUDS)
def test_clouds_with_a_count(name):
    Path(name).write_bytes(CLOUDS[name])
    assert np.array_equal(read_shape(name).points, VERTICES)


def test_npz_takes_the_points_or_says_that_it_cannot_tell():
    np.savez("one.npz", scan=VERTICES, label=3)
    np.savez_compressed("named.npz", normals=VERTICES * 0 + [0, 1, 0], points=VERTICES)
    np.savez("two.npz", before=VERTICES, after=VERTICES)
    assert np.array_equal(read_shape("one.npz").points, VERTICES)
    assert vertex_values(read_shape("named.npz"), "normals")[0].tolist() == [0, 1, 0]
    with pytest.raises(InputError, match="before, after"):
        read_shape("two.npz")


def whole_files():
    mesh = chair(0, arms=True)
    for name in "saved.glb", "saved.ply", "saved.npy":
        mesh.save(name)
    np.savez("saved.npz", mesh.points)
    plain = trimesh.Trimesh(mesh.vertices, mesh.faces)
    plain.export("binary.stl")
    Path("text.stl").write_text(2 * plain.export(file_type="stl_ascii"))
    files = {path.name: path.read_bytes() for path in Path().iterdir()} | MESHES | CLOUDS
    return {name: data for name, data in files.items() if not name.endswith(".obj")}  # OBJ states no counts


def test_a_file_that_is_cut_anywhere_is_refused():
    for name, data in whole_files().items():
        Path(name).write_bytes(data)
        read_shape(name)
        for share in 0.1, 0.3, 0.6, 0.8, 0.95:
            Path(name).write_bytes(data[: int(share * len(data))])
            with pytest.raises(InputError, match=name):
                read_shape(name)


@pytest.mark.parametrize("name", ["mesh.xyz", "mesh.obj", "mesh.stl"])
def test_a_mislabelled_file_is_told_what_it_is(run, name):
    Path(name).write_bytes(ply("ascii"))
    assert "rename it to .ply" in run("inspect", name).error


@pytest.mark.parametrize(
    ("limit", "name"), [("MOST_BYTES", "a.obj"), ("MOST_TRIANGLES", "a.glb"), ("MOST_POINTS", "a.npy")]
)
def test_limits_are_stated(run, monkeypatch, limit, name):
    chair(0, arms=True).save(name)
    monkeypatch.setattr(limits, limit, 20)
    assert "the limit is 20" in run("inspect", name).error


def test_false_claims_are_refused_within_little_memory():
    files = {}
    for count in 40_000_000, 10**12:
        accessors = [{"count": count * 9, "type": "VEC3", "componentType": 5126}]
        tree = {
            "accessors": accessors,
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "nodes": [{"mesh": 0}],
        }
        files |= {f"{count}.ply": ply("binary_big_endian", count), f"{count}.pcd": pcd("binary", count)}
        files |= {f"{count}.off": f"OFF\n{count} 3 0\n{ROWS}".encode(), f"{count}.gltf": json.dumps(tree).encode()}
        files[f"{count}.stl"] = bytes(80) + struct.pack("<I", count % 2**32) + bytes(50)
        with Path(f"{count}.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (count, 3)})
    for name, data in files.items():
        Path(name).write_bytes(data)
    script = "import os, stylenet3d.cli as c; [c.main(['inspect', name]) for name in os.listdir()]"
    errors = subprocess.run(
        [sys.executable, "-c", script],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29)),
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=60,
    ).stderr.splitlines()
    assert len(errors) == 12 and all(any(x in line for x in ("limit", "cut short", "file size")) for line in errors)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("suffix", ["obj", "ply", "glb"])
def test_random_shapes_come_back_from_a_file(seed, suffix):
    random = np.random.default_rng(seed)
    size, faces = 10 ** random.uniform(-4, 4), random.permutation(30).reshape(-1, 3) if seed % 2 else None
    vertices = size * (random.normal(size=(30, 3)) + random.normal(0, 10**seed, 3))
    colours = np.column_stack([random.integers(256, size=(30, 3)) / 255, np.ones(30)])
    with_vertex_looks(vertices, faces, colours=colours).save(f"shape.{suffix}")
    again = read_shape(f"shape.{suffix}")
    np.testing.assert_allclose(again.vertices, vertices, rtol=0, atol=1e-5 * size)
    np.testing.assert_allclose(vertex_values(again, "colours"), colours, atol=1e-6)
    assert np.array_equal(again.corners, Shape(vertices, faces).corners)


@pytest.mark.skipif("FORMAT_SAMPLES" not in os.environ, reason="needs a folder of files with an expected.json")
def test_other_programs_files(run):
    folder = Path(os.environ["FORMAT_SAMPLES"])
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        for key, value in json.loads(run("inspect", folder / name, "--json").out).items():
            assert value == (expected[key] if key == "kind" else pytest.approx(expected[key], 1e-5, 1e-6)), name
