"""PSNet, with the shipped classifier and with a run's."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import stylenet3d
from stylenet3d import Shape, read_shape
from stylenet3d.geometry.looks import as_colours
from stylenet3d.geometry.shape import vertex_values, with_vertex_looks
from stylenet3d.synthetic import chair, coloured

RED, BLUE = np.array([0.8, 0.2, 0.2]), np.array([0.1, 0.3, 0.8])


def cloud(stretch, colour, count=300):
    points = chair(0, arms=True).sample(count) * stretch
    return with_vertex_looks(points, None, colours=as_colours(np.tile(colour, (count, 1))))


def width(shape):
    spread = shape.vertices.std(0)
    return spread[0] / spread[1]


def colour(shape):
    return vertex_values(shape, "colours")[:, :3].mean(0)


def test_proportions_and_colours_move_towards_the_styles(run):
    content, style = cloud([100, 100, 100], RED), cloud([2.5, 1, 1], BLUE, 200)
    content.save("content.ply")
    style.save("style.ply")
    assert run("transfer", "--method=psnet", "--content=content.ply", "--style=style.ply", "--out=out").status == 0
    result = read_shape("out/content.ply")
    assert 1.15 * width(content) < width(result) < width(style)
    assert np.linalg.norm(colour(result) - BLUE) < 0.5 * np.linalg.norm(RED - BLUE)
    assert np.corrcoef(result.vertices[:, 0], content.vertices[:, 0])[0, 1] > 0.95


def test_a_picture_gives_colours_alone_and_a_plain_shape_none():
    model, content = stylenet3d.load_psnet(), cloud(1, RED)
    pixels = np.zeros((8, 8, 4), np.uint8)
    pixels[:2] = [*(255 * BLUE), 255]
    pixels[2:] = [0, 255, 0, 0]
    Image.fromarray(pixels).save("style.png")
    painted, stretched = model.transfer(content, "style.png"), model.transfer(content, chair(1, False), steps=20)
    np.testing.assert_allclose(painted.vertices, content.vertices, atol=1e-9)
    assert np.linalg.norm(colour(painted) - BLUE) < 0.5 * np.linalg.norm(RED - BLUE)
    assert np.allclose(colour(stretched), RED) and not np.allclose(stretched.vertices, content.vertices)


def test_a_large_cloud_keeps_every_point():
    content = Shape(chair(0, arms=True).sample(6000))
    result = stylenet3d.load_psnet().transfer(content, cloud([2.5, 1, 1], BLUE), colour_weight=0, steps=30)
    moves = np.linalg.norm(result.vertices - content.vertices, axis=1)
    assert moves.min() > 0 and moves.max() < 0.1 * content.diagonal and result.looks is None


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "needs --style"),
        (["--style=a.obj", "--to=table"], "no domains"),
        (["--style=a.obj", "--samples=2"], "one result"),
        (["--style=a.obj", "--geometry-weight=-1"], "0 or more"),
        (["--style=a.obj", "--ckpt=chairs"], "not PSNet's"),
        (["--style=missing.png"], "missing.png"),
    ],
)
def test_what_psnet_cannot_honour_is_refused(run, flags, cause):
    chair(0, arms=True).save("a.obj")
    assert cause in run("transfer", "--method=psnet", "--content=a.obj", "--out=out", *flags).error


@pytest.mark.parametrize("preset", ["psnet", "psnet_small"])
def test_a_preset_trains_a_classifier_on_folders_of_classes(run, preset):
    for kind in "table", "lamp", "animal":
        for number in range(4):
            coloured(number, kind).save(f"classes/{kind}/{number}.ply")
    flags = ["--data.root=classes", "--data.points=32", "--trainer.max_epochs=1", "--trainer.default_root_dir=run"]
    assert run("fit", f"--config={preset}.yaml", "--model.widths=[8,8]", *flags).status == 0
    model = stylenet3d.load_psnet("run")
    assert model.domains == ("animal", "lamp", "table") and "val/accuracy" in Path("run/metrics.csv").read_text()
    assert model.transfer(cloud(1, RED), cloud(2, BLUE), layers=(1, 2), steps=2, from_noise=True).kind == "cloud"
    with pytest.raises(stylenet3d.InputError, match="load_psnet"):
        stylenet3d.load("run")
