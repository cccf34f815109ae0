"""Learning what kind of edit two folders need."""

from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh
from conftest import TINY_EDIT
from meshes import textured
from scipy.spatial.transform import Rotation

import stylenet3d
from stylenet3d import InputError, Shape, read_shape
from stylenet3d.synthetic import chair

SPHERE = trimesh.creation.icosphere(2)


def bent_rod(seed, girth):
    """One template mesh in a random pose."""
    x, y, z = (SPHERE.vertices * [girth, 1, girth]).T
    turns = Rotation.from_rotvec(y[:, None] * np.random.default_rng(seed).uniform(-0.4, 0.4, 3))
    return Shape(turns.apply(np.column_stack([x, 0 * y, z])) + turns.apply(y[:, None] * [0, 1, 0]), SPHERE.faces)


def fit(run, first, second, *flags):
    folders = ["--data.a", first, "--data.b", second, "--trainer.default_root_dir", "run", "--scored_shapes", 0]
    assert run("fit", "--config", "folders_edit.yaml", "--config", TINY_EDIT, *folders, *flags).status == 0
    return stylenet3d.load("run")


@pytest.mark.parametrize("order", [1, -1])
def test_the_trial_finds_the_part_whichever_folder_has_it(run, order):
    for number in range(20):
        chair(number, True).save(f"with/{number}.ply")
        chair(20 + number, False).save(f"without/{number}.ply")
    flags = ["--model.operation=auto", "--model.width=64", "--model.critic_points=256", "--model.trial_steps=400"]
    model = fit(run, *["with", "without"][::order], *flags, "--data.batch_size=8", "--data.batches_per_epoch=402")
    assert model.plan == "remove a part from with, and add it to without"


def test_poses_of_one_mesh_are_morphed(run):
    for number in range(60):
        bent_rod(number, 0.2).save(f"thin/{number}.ply")
        bent_rod(100 + number, 0.3).save(f"thick/{number}.ply")
    model = fit(run, "thin", "thick", "--model.operation=auto")
    thin, thick = textured(bent_rod(999, 0.2)), bent_rod(999, 0.3)
    result = model.transfer(thin, "thick")
    error, unchanged = (np.linalg.norm(x.vertices - thick.vertices, axis=1).mean() for x in (result, thin))
    assert error < 0.3 * unchanged and np.array_equal(result.faces, thin.faces) and result.looks is thin.looks
    assert np.array_equal(model.transfer(thick, "thick").vertices, thick.vertices)

    thin.save("rod.obj")
    run("transfer", "--ckpt", "run", "--content", "rod.obj", "--to", "thick", "--strength", 0.25, "--out", "out")
    np.testing.assert_allclose(read_shape("out/rod.obj").vertices, 0.75 * thin.vertices + 0.25 * result.vertices)
    with pytest.raises(InputError, match="not the template"):
        model.transfer(chair(0, True), "thick", up="y", front="z")


def test_domains_that_differ_in_proportions_are_deformed(run):
    for number in range(20):
        bent_rod(number, 0.2).save(f"thin/{number}.npy")
        bent_rod(100 + number, 0.3).save(f"thick/{number}.npy")
    flags = ["--model.operation=auto", "--model.width=64", "--model.trial_steps=100", "--data.distortion=0"]
    model = fit(run, "thin", "thick", *flags, "--data.batches_per_epoch=500")
    thin, thick = bent_rod(999, 0.2), bent_rod(999, 0.3)
    result = model.transfer(thin, "thick", up="y", front="z")
    assert model.plan == "deform" and np.array_equal(result.faces, thin.faces)
    before, after, wanted = (shape.normalised().face_areas.sum() for shape in (thin, result, thick))
    assert 0.5 < (after - before) / (wanted - before) < 1.5  # it sees proportions, and no sizes


def test_the_same_commands_serve_it(run, chairs):
    fit(run, chairs / "armchair", chairs / "straight", "--scored_shapes=2")
    assert "val/score" in Path("run/metrics.csv").read_text() and torch.load("run/last.ckpt")["global_step"] == 5
    assert "return the input" in run("evaluate", "--ckpt", "run", "--samples", 2).out
    assert stylenet3d.EditModule.load_from_checkpoint("run/last.ckpt").plan == stylenet3d.load("run").plan
