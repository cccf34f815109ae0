"""The metrics' definitions and properties."""

import itertools

import numpy as np
import pytest
import torch
from torch import nn

from stylenet3d import InputError, metrics
from stylenet3d.metrics.backbone import SHIPPED
from stylenet3d.synthetic import chair


def clouds(numbers, arms=True, points=2500, seed=0):
    shapes = (chair(number, arms, "metrics").normalised() for number in numbers)
    return torch.tensor(np.array([shape.sample(points, seed) for shape in shapes]), dtype=torch.float32)


class FirstPoint:
    """A backbone under which 3D-LPIPS is the squared distance between two clouds' first points."""

    def describe(self, clouds):
        return clouds[..., 0, :]


def on_a_line(*positions):
    return [torch.tensor([[[x, 0.0, 0.0]]]) for x in positions]


def test_lpips_is_zero_on_itself_symmetric_and_blind_to_order():
    x, y = clouds(range(4)), clouds(range(4, 8), points=1500)
    assert torch.equal(metrics.lpips_3d(x, x), torch.zeros(4))
    assert torch.equal(metrics.lpips_3d(x, y), metrics.lpips_3d(y, x)) and metrics.lpips_3d(x, y).min() > 0.01
    torch.testing.assert_close(metrics.lpips_3d(x[:, torch.randperm(2500)], y), metrics.lpips_3d(x, y))


def test_lpips_hardly_depends_on_the_number_of_points():
    x, y = clouds(range(12)), clouds(range(12, 24))
    usual = metrics.lpips_3d(x, y).mean().item()
    for points in 1024, 10_000:
        assert metrics.lpips_3d(x, clouds(range(12), points=points, seed=1)).mean() < 0.05 * usual
        assert metrics.lpips_3d(x, clouds(range(12, 24), points=points)).mean().item() == pytest.approx(usual, rel=0.1)


@pytest.mark.parametrize("distortion", ["jitter", "squash", "shear"])
def test_lpips_grows_with_distortion(distortion):
    x = clouds(range(6))
    offsets = {
        "jitter": 0.2 * torch.randn_like(x),
        "squash": -x * torch.eye(3)[0],
        "shear": x[..., 1:2] * torch.eye(3)[2],
    }
    distances = torch.stack([metrics.lpips_3d(x, x + size * offsets[distortion]) for size in (0, 0.03, 0.1, 0.2, 0.4)])
    assert (distances.diff(dim=0) > 0).all()


@pytest.mark.parametrize(
    ("translation", "expected"),
    [(1.0, (0, 0, 0)), (3.0, (16, 8, -8)), (4.0, (24, 15, -9)), (0.0, (-8, -1, 7))],
)
def test_sts_by_hand(translation, expected):
    """Content at 0, style at 4 and reconstruction at 1."""
    scores = metrics.style_transfer_score(*on_a_line(0, 4, 1, translation), FirstPoint())
    assert tuple(value.item() for value in scores) == expected


def test_diversity_is_the_mean_over_all_pairs():
    variants = clouds(range(8), points=300).view(2, 4, 300, 3)
    pairs = [metrics.lpips_3d(variants[:, i], variants[:, j]) for i, j in itertools.combinations(range(4), 2)]
    torch.testing.assert_close(metrics.diversity(variants), torch.stack(pairs).mean(0))


def test_f_score_by_hand():
    output, target = torch.cat(on_a_line(0, 1.04), dim=1), torch.cat(on_a_line(0, 1, 2, 3), dim=1)
    assert metrics.f_score(output, target).item() == pytest.approx(2 / 3)  # precision 1, recall 1/2
    assert metrics.f_score(output, target, threshold=0.03).item() == pytest.approx(1 / 3)
    assert metrics.f_score(output + 9, target).item() == 0


CLASSES = {
    metrics.ChamferDistance: (metrics.chamfer_distance, [(5, 60, 3), (5, 40, 3)]),
    metrics.FScore: (metrics.f_score, [(5, 900, 3), (5, 700, 3)]),
    metrics.LPIPS3D: (metrics.lpips_3d, [(5, 60, 3), (5, 40, 3)]),
    metrics.StyleTransferScore: (metrics.style_transfer_score, [(5, 50, 3)] * 4),
    metrics.Diversity: (metrics.diversity, [(5, 3, 50, 3)]),
}


def check_class_on(kind, batches):
    """Given these parts of the same five shapes, the class gives the function's mean over all five."""
    function, shapes = CLASSES[kind]
    torch.manual_seed(0)
    inputs, metric = [torch.rand(shape) - 0.5 for shape in shapes], kind()
    for batch in batches:
        metric.update(*(x[batch] for x in inputs))
    values = function(*inputs)
    expected = {k: v.mean() for k, v in values._asdict().items()} if isinstance(values, tuple) else values.mean()
    torch.testing.assert_close(metric.compute(), expected)


@pytest.mark.parametrize("kind", CLASSES)
def test_classes_ignore_batching(kind):
    check_class_on(kind, [slice(0, 1), slice(1, 5)])


def check_uneven_shards(rank):
    for kind in CLASSES:
        check_class_on(kind, [slice(0, 1), slice(1, 4)] if rank == 0 else [slice(4, 5)])


def test_classes_ignore_uneven_shards(on_two_ranks):
    on_two_ranks(check_uneven_shards)


def test_the_backbone_stays_out_of_its_owner():
    owner, x = nn.ModuleDict({"metric": metrics.LPIPS3D()}), clouds(range(2), points=200)
    before = metrics.lpips_3d(x[:1], x[1:])
    assert not owner.train().state_dict() and not list(owner.parameters())
    assert owner["metric"](x[:1], x[1:]) == before


def test_backbones_are_named_and_never_random(trained):
    assert metrics.shipped_backbone().name.startswith("builtin-assorted-") and SHIPPED.stat().st_size < 5e6
    assert metrics.Backbone(trained).name.startswith("armchair-straight-")
    with pytest.raises(InputError, match="no such checkpoint"):
        metrics.Backbone("gone.ckpt")
