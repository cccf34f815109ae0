"""Shapes that stand otherwise than the training shapes."""

import warnings
from pathlib import Path

import numpy as np
import pytest
import trimesh

import stylenet3d
from stylenet3d import Shape, ShapeWarning
from stylenet3d.geometry.turns import NAMES, turned
from stylenet3d.synthetic import chair

Z_UP = NAMES.index(("+z", "-y"))


@pytest.fixture(scope="module")
def model():
    return stylenet3d.load("chairs")


def test_every_orientation_gives_the_upright_result_in_its_own_frame(model):
    upright = chair(0, True, "tests")
    with warnings.catch_warnings(action="error", category=ShapeWarning):
        expected = model.transfer(upright, "straight")
    for turn in range(1, 24):
        with pytest.warns(ShapeWarning, match="turned"):
            result = model.transfer(turned(upright, turn, back=True), "straight")
        assert np.array_equal(turned(result, turn).vertices, expected.vertices)


def test_the_command_says_what_it_turned_and_obeys_given_axes(run):
    turned(chair(0, False, "tests"), Z_UP, back=True).save("chair.obj")
    transfer = ["transfer", "--ckpt", "chairs", "--content", "chair.obj", "--to", "armchair", "--out"]
    assert "chair.obj: was read as +Z up and facing -Y" in run(*transfer, "found").err
    assert run(*transfer, "given", "--up", "z", "--front", "-y").err == ""
    run(*transfer, "wrong", "--up", "y", "--front", "z")
    assert (
        Path("found/chair.obj").read_text()
        == Path("given/chair.obj").read_text()
        != Path("wrong/chair.obj").read_text()
    )
    assert "two different axes" in run(*transfer, "none", "--up", "z", "--front", "-z").error


def test_an_unfamiliar_shape_is_reported(model):
    ring = trimesh.creation.torus(1, 0.3)
    with pytest.warns(ShapeWarning, match="unlike the model's training shapes"):
        model.transfer(Shape(ring.vertices, ring.faces), "straight")


def test_fit_notices_folders_that_stand_differently(run, fit_folders):
    for number in range(20):
        chair(number, True).save(f"y_up/{number}.ply")
        turned(chair(20 + number, False), Z_UP, back=True).save(f"z_up/{number}.ply")
    assert "z_up (read as +Z up and facing -Y, and turned)" in run(*fit_folders, "--data.a=y_up", "--data.b=z_up").out
    assert "turned" not in run(*fit_folders).out
