"""SMAL, on a small model in the format of the real files."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from smal_fixture import JOINTS, SHAPES, write_smal

from stylenet3d import InputError
from stylenet3d.datamodules import SMALDataModule
from stylenet3d.datamodules.smal_files import read_smal


def rodrigues(vector):
    angle = np.linalg.norm(vector)
    cross = np.cross(np.eye(3), vector / angle)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def naive_skinning(model, shape, pose):
    shaped = model["v_template"] + model["shapedirs"] @ shape
    joints, turns = model["J_regressor"] @ shaped, [rodrigues(vector) for vector in pose]
    rest = shaped + model["posedirs"] @ np.concatenate([(turn - np.eye(3)).ravel() for turn in turns[1:]])

    def carried(point, joint):
        turned = joints[joint] + turns[joint] @ (point - joints[joint])
        return carried(turned, model["kintree_table"][0, joint]) if joint else turned

    return [sum(w * carried(v, j) for j, w in enumerate(row)) for v, row in zip(rest, model["weights"], strict=True)]


@pytest.mark.parametrize("protocol", [0, 2])
def test_batched_skinning_matches_a_naive_one(protocol):
    model = write_smal(Path("smal"), protocol)
    body, means = read_smal(Path("smal"))
    random = np.random.default_rng(0)
    shapes, poses = random.normal(size=(3, SHAPES)), random.normal(0, 0.5, (3, JOINTS, 3))
    expected = [naive_skinning(model, shape, pose) for shape, pose in zip(shapes, poses, strict=True)]
    np.testing.assert_allclose(body.pose(shapes, poses), expected, atol=1e-9)
    assert np.array_equal(means, model["cluster_means"]) and np.array_equal(body.faces, model["f"])


def test_families_have_their_own_shape_and_varied_poses():
    model = write_smal(Path("smal"))
    still = SMALDataModule(Path("smal"), ("cats", "cows"), count=3, pose_spread=0, shape_spread=0)
    cow = model["v_template"] + model["shapedirs"] @ model["cluster_means"][3]
    assert still.domains == ("cats", "cows")
    np.testing.assert_allclose(still.sources[1].load("2").vertices, cow[:, [1, 2, 0]], atol=1e-9)
    posed = SMALDataModule(Path("smal"), count=40).sources[0]
    assert len({posed.load(label).vertices.tobytes() for label in [*posed.labels, "0"]}) == 40


def test_a_pickle_cannot_run_code():
    class Payload:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    write_smal(Path("smal"))
    Path("smal/smal_CVPR2017.pkl").write_bytes(pickle.dumps({"v_template": Payload()}, 2))
    with pytest.raises(InputError, match="mkdir"):
        read_smal(Path("smal"))
    assert not Path("ran").exists()


@pytest.mark.parametrize("flags", [[], ["--data.root", "."]])
def test_missing_files_say_where_to_get_them(run, flags):
    assert "smal.is.tue.mpg.de" in run("fit", "--config", "animals_atlasnet.yaml", *flags).error
