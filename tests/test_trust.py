"""Files from strangers run no code, fetch nothing and leak nothing."""

import json
import select
import socket
import sys
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError

import numpy as np
import pytest
import torch
from meshes import png

import stylenet3d
from stylenet3d import InputError, read_shape

TRIANGLE = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl wood\nf 1/1 2/1 3/1\n"


class Marker:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


@pytest.mark.parametrize("how", ["load", "lightning", "resume"])
def test_a_checkpoint_cannot_run_or_import_anything(run, trained, fit_folders, monkeypatch, how):
    monkeypatch.syspath_prepend(".")
    Path("planted.py").write_text("open('ran', 'w')\n")
    checkpoint = torch.load(trained / "last.ckpt")
    named = checkpoint["hyper_parameters"] | {"_instantiator": "planted.go", "_class_path": "planted.Model"}
    for changes in {"extra": Marker()}, {"hyper_parameters": named}:
        torch.save(checkpoint | changes, "strange.ckpt")
        if how == "resume":
            run(*fit_folders, "--ckpt_path", "strange.ckpt", "--trainer.max_epochs=4")
        else:
            with suppress(InputError, UnpicklingError):
                (stylenet3d.load if how == "load" else stylenet3d.StyleTransferModule.load_from_checkpoint)(
                    "strange.ckpt"
                )
    assert not Path("ran").exists() and "planted" not in sys.modules


@pytest.mark.parametrize(
    ("reference", "is_copied"),
    [
        ("maps\\wood.png", True),
        ("gone.png", False),
        ("notes.txt", False),
        ("../private.png", False),
        ("{outside}/private.png", False),
        ("link.png", False),
    ],
)
def test_only_images_from_the_models_folder_reach_an_output(reference, is_copied):
    Path("model/maps").mkdir(parents=True)
    for name in "private.png", "model/maps/wood.png":
        Path(name).write_bytes(png("red"))
    Path("model/notes.txt").write_text("private")
    Path("model/link.png").symlink_to(Path("private.png").absolute())
    Path("model/a.obj").write_text(TRIANGLE)
    Path("model/a.mtl").write_text(f"newmtl wood\nKd 1 0 0\nmap_Kd {reference.format(outside=Path.cwd())}\n")
    for suffix in "obj", "glb":
        read_shape("model/a.obj").save(f"out/a.{suffix}")
        material = read_shape(f"out/a.{suffix}").looks.groups[0].material
        assert material.name == "wood" and (material.texture is not None) == is_copied
    assert not any(b"private" in path.read_bytes() for path in Path("out").iterdir())


def test_a_buffer_comes_only_from_the_models_folder():
    def write(uri):
        tree = {
            "asset": {"version": "2.0"},
            "buffers": [{"uri": uri, "byteLength": 36}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "accessors": [{"bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5126}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "nodes": [{"mesh": 0}],
            "scenes": [{"nodes": [0]}],
        }
        Path("model/a.gltf").write_text(json.dumps(tree))
        return "model/a.gltf"

    Path("model").mkdir()
    for name in "model/own.bin", "private.bin":
        np.eye(3, dtype="<f4").tofile(name)
    assert read_shape(write("own.bin")).vertices.tolist() == np.eye(3).tolist()
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/private.bin"
        for uri in "../private.bin", "%2E%2E/private.bin", Path("private.bin").absolute().as_uri(), url:
            with pytest.raises(InputError, match="not in its folder"):
                read_shape(write(uri))
        assert not select.select([server], [], [], 0)[0]


def test_names_stay_text_in_a_runs_files(run, fit_folders):
    assert run(*fit_folders, "--data.names", json.dumps(["=1+1", "../../up"])).status == 0
    assert [path.name for path in Path().iterdir()] == ["lightning_logs"]
    (metrics,) = Path("lightning_logs").glob("*/metrics.csv")
    assert "=1+1" not in metrics.read_text()
