"""Checkpoints of every format version keep opening, and keep their outputs. Never regenerate these files."""

from pathlib import Path

import numpy as np
import pytest
import torch

import stylenet3d
from stylenet3d import ops
from stylenet3d.checkpoints import FORMAT_VERSION

FOLDER = Path(__file__).with_name("checkpoints")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("kind", ["lean", "atlasnet", "meshflow", "parts", "deform", "morph"])
def test_a_stored_checkpoint_gives_its_recorded_output(version, kind):
    recorded, model = np.load(FOLDER / f"v{version}.npz"), stylenet3d.load(FOLDER / f"v{version}_{kind}.ckpt")
    content = stylenet3d.Shape(recorded["content"], recorded["faces"])
    with model.scoring():
        result = model.transfer(content, to="armchair", style=None if kind == "parts" else recorded["style"])
    assert not np.array_equal(result.vertices, content.vertices)
    np.testing.assert_allclose(result.vertices, recorded[kind], atol=1e-4)


@pytest.mark.parametrize("kind", ["cpt", "cpt_small", "logan", "logan_small", "unist", "unist_small", "psnet"])
def test_a_stored_checkpoint_of_another_method_gives_its_recorded_output(kind):
    inputs, path = np.load(FOLDER / "v1.npz"), FOLDER / f"v1_{kind}.ckpt"
    content = stylenet3d.Shape(inputs["content"], inputs["faces"])
    if kind == "psnet":
        result = stylenet3d.load_psnet(path).transfer(content.sample(64), inputs["style"], steps=5)
    else:
        result = stylenet3d.load(path).transfer(content, to="armchair")
    # As sets, since rounding on another processor can change how a mesh is cut into triangles.
    pair = (torch.tensor(points).float()[None] for points in (result.vertices, np.load(FOLDER / "v1_others.npz")[kind]))
    assert ops.chamfer_distance(*pair) < (1e-3 * content.diagonal) ** 2
