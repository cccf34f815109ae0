"""Using a trained model, from the command line and from Python."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import stylenet3d
from stylenet3d import InputError, Shape, read_shape


@pytest.fixture(scope="module")
def model(trained):
    return stylenet3d.load(trained)


@pytest.fixture
def transfer(run, trained):
    return lambda *arguments: run("transfer", "--ckpt", trained, "--to", "armchair", *arguments)


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_outputs_keep_path_and_stem_and_match_the_api(transfer, model, chairs):
    shutil.copytree(chairs / "straight", "in/deep")
    read_shape("in/deep/0.obj").save("in/v1.2.npy")
    assert transfer("--content", "in", "--out", "out").status == 0
    assert files("out") == [*(f"deep/{n}.obj" for n in range(7)), "v1.2.ply"]
    assert np.allclose(read_shape("out/deep/3.obj").vertices, model.transfer("in/deep/3.obj", "armchair").vertices)


def test_inputs_with_one_stem_get_two_outputs(transfer, chairs):
    for suffix in "obj", "ply":
        read_shape(chairs / "straight/0.obj").save(f"in/model.{suffix}")
    transfer("--content", "in", "--out", "out", "--format", "glb")
    assert files("out") == ["model.obj.glb", "model.ply.glb"]


def test_nothing_is_replaced_without_leave(transfer, chairs):
    shutil.copytree(chairs / "straight", "in")
    Path("out").mkdir()
    Path("out/4.obj").write_text("mine")
    assert "--overwrite" in transfer("--content", "in", "--out", "out").error
    assert files("out") == ["4.obj"] and Path("out/4.obj").read_text() == "mine"
    assert transfer("--content", "in", "--out", "out", "--overwrite").status == 0
    assert read_shape("out/4.obj").kind == "mesh"
    assert "is an input" in transfer("--content", "in", "--out", "in", "--overwrite").error


def test_earlier_outputs_inside_the_input_folder_are_not_inputs(transfer, chairs):
    shutil.copytree(chairs / "straight", "in")
    for _ in range(2):
        assert transfer("--content", "in", "--out", "in/out", "--overwrite").status == 0
    assert len(files("in/out")) == 7


def test_good_files_are_finished_and_bad_ones_listed(transfer, chairs):
    shutil.copytree(chairs / "straight", "in")
    Path("in/2.obj").write_text("")
    assert "2.obj: the file is empty" in transfer("--content", "in", "--out", "out").error
    assert len(files("out")) == 6


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [
        ("--to", "sofa", "'armchair' and 'straight'"),
        ("--style", "gone.obj", "gone.obj: no such file"),
        ("--content", "gone", "gone: no such file or folder"),
        ("--content", ".", "holds no shapes"),
        ("--ckpt", ".", "last.ckpt: no such checkpoint"),
        ("--ckpt", __file__, "not a stylenet3d checkpoint"),
        ("--device", "abacus", "abacus"),
    ],
)
def test_bad_options_get_one_line(transfer, chairs, flag, value, cause):
    assert cause in transfer("--content", chairs / "straight", "--out", "../unused", flag, value).error


def test_reconstruct_is_transfer_in_the_shapes_own_style(run, trained, model, chairs):
    path = chairs / "armchair/0.obj"
    run("reconstruct", "--ckpt", trained / "last.ckpt", "--content", path, "--domain", "armchair", "--out", "out")
    assert np.allclose(read_shape("out/0.obj").vertices, model.transfer(path, "armchair", style=path).vertices)


def test_content_domain_and_style_all_matter(model, chairs):
    first, second = chairs / "straight/0.obj", chairs / "straight/1.obj"
    calls = [(first, "armchair"), (second, "armchair"), (first, "straight"), (first, "straight", second)]
    results = [model.transfer(read_shape(path).normalised(), *rest).vertices for path, *rest in calls]
    assert all(np.abs(results[i] - results[j]).max() > 1e-5 for i in range(4) for j in range(i))


@pytest.mark.parametrize("seed", range(4))
def test_results_follow_the_inputs_units_and_offset(model, chairs, seed):
    random, points = np.random.default_rng(seed), read_shape(chairs / f"straight/{seed}.obj").points
    scale, offset = 10 ** random.uniform(-2, 3), random.normal(0, 1e6, 3)
    moved = model.transfer(points * scale + offset, "armchair")
    np.testing.assert_allclose(
        (moved.vertices - offset) / scale, model.transfer(points, "armchair").vertices, atol=1e-4
    )


def test_arrays_tensors_and_shapes_agree(model, chairs):
    points = read_shape(chairs / "straight/0.obj").points
    forms = points, points.tolist(), torch.tensor(points, requires_grad=True), Shape(points)
    results = [model.transfer(form, "armchair").points for form in forms]
    assert results[0].shape == (2500, 3) and all(np.array_equal(result, results[0]) for result in results)
    with pytest.raises(InputError, match=r"shape \(3, 2500\)"):
        model.transfer(points.T, "armchair")


def test_a_checkpoint_stands_alone_and_opens_through_lightning(trained, model, chairs):
    shutil.copy(trained / "last.ckpt", "alone.ckpt")
    module, path = stylenet3d.StyleTransferModule.load_from_checkpoint("alone.ckpt"), chairs / "straight/0.obj"
    assert np.array_equal(module.transfer(path, "armchair").vertices, model.transfer(path, "armchair").vertices)
    assert module.training and not model.training


def test_a_newer_format_is_refused(trained):
    checkpoint = torch.load(trained / "last.ckpt")
    checkpoint["stylenet3d"]["format_version"] += 1
    torch.save(checkpoint, "newer.ckpt")
    with pytest.raises(InputError, match="newer stylenet3d"):
        stylenet3d.load("newer.ckpt")
