"""Sampling styles, and walking between shapes."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import stylenet3d
from stylenet3d import read_shape


def same(a, b):
    return np.allclose(a.vertices, b.vertices, rtol=0, atol=1e-6)


def test_samples_differ_and_repeat_with_their_seed(run, multimodal, chairs):
    content = chairs / "straight"
    arguments = "transfer", "--ckpt", multimodal, "--content", content, "--to", "armchair", "--out", "out"
    assert run(*arguments, "--samples", 3, "--seed", 5).status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["0", "1", "2"]
    written, model = [read_shape(f"out/{n}/4.obj") for n in range(3)], stylenet3d.load(multimodal)
    assert not same(written[0], written[1])
    assert all(map(same, written[:2], model.sample(content / "4.obj", "armchair", 2, seed=5), strict=True))
    assert not same(written[0], model.sample(content / "4.obj", "armchair", 1, seed=6)[0])
    assert "--overwrite" in run(*arguments, "--samples", 4).error


def test_noise_varies_the_example(trained, chairs):
    model, content, style = stylenet3d.load(trained), chairs / "straight/0.obj", chairs / "armchair/0.obj"
    plain = model.transfer(content, "armchair", style)
    variants = [model.sample(content, "armchair", 1, noise=noise, style=style)[0] for noise in (0, 0.1, 1)]
    shifts = [np.abs(variant.vertices - plain.vertices).max() for variant in variants]
    assert shifts[0] == 0 < shifts[1] < shifts[2]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--samples", 2], "no styles to draw from"),
        (["--samples", 0, "--noise", 1], "1 or more"),
        (["--noise", "nan"], "nan"),
    ],
)
def test_sampling_that_cannot_work_gets_one_line(run, trained, chairs, flags, cause):
    arguments = "--ckpt", trained, "--content", chairs / "straight", "--to", "armchair", "--out", "out"
    assert cause in run("transfer", *arguments, *flags).error


def test_a_style_walk_runs_between_two_transfers(run, multimodal, chairs):
    content, styles = chairs / "straight/0.obj", [chairs / "armchair/0.obj", chairs / "armchair/1.obj"]
    arguments = "--ckpt", multimodal, "--content", content, "--to", "armchair", "--out", "walk"
    assert "two" in run("walk", *arguments).error
    assert run("walk", *arguments, "--style", *styles, "--steps", 4).status == 0
    steps, model = [read_shape(path) for path in sorted(Path("walk").glob("*.glb"))], stylenet3d.load(multimodal)
    assert len(steps) == 4 and not same(steps[0], steps[1])
    assert all(map(same, steps[::3], (model.transfer(content, "armchair", style) for style in styles), strict=True))
    assert Image.open("walk/strip.png").width == 4 * 192 and Image.open("walk/walk.gif").is_animated


def test_a_content_walk_holds_the_style(trained, chairs):
    model, ends = stylenet3d.load(trained), [read_shape(chairs / f"straight/{n}.obj").normalised() for n in range(2)]
    steps = model.walk(ends, "armchair", steps=3)
    assert all(map(same, steps[::2], (model.transfer(end, "armchair") for end in ends), strict=True))
