"""The three kinds of earth mover's distance, and retrieval by it."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from test_ops import all_squared_distances, assert_twins

import stylenet3d
from stylenet3d import metrics, ops
from stylenet3d.synthetic import chair


def test_exact_emd_is_the_best_of_all_matchings():
    x, y = torch.randn(2, 1, 6, 3)
    costs = (x[0] - y[0][torch.tensor(list(itertools.permutations(range(6))))]).norm(dim=2).mean(1)
    torch.testing.assert_close(ops.exact_emd(x, y)[0], costs.min())


@pytest.mark.parametrize("points", [1, 2, 33, 300])
@pytest.mark.parametrize("kind", ["apart", "near", "same", "repeated", "far from the origin", "tiny"])
def test_the_auction_is_within_its_tolerance(points, kind):
    x, y = torch.randn(2, 3, points, 3)
    x, y = {
        "apart": (x, 2 * y + 1),
        "near": (x, x.flip(1) + 0.01 * y),
        "same": (x, x.flip(1)),
        "repeated": (x.sign(), y.sign()),
        "far from the origin": (x + 1000, y + 1000),
        "tiny": (x * 1e-6, y * 1e-6),
    }[kind]
    found, exact = ops.emd(x, y), ops.exact_emd(x, y)
    assert (found >= exact * (1 - 1e-5)).all() and (found <= 1.01 * exact).all()


def test_the_auction_has_the_gradient_of_the_best_matching():
    clouds = list(torch.randn(2, 2, 20, 3, requires_grad=True))
    assert_twins([ops.emd(*clouds, tolerance=1e-5)], [ops.exact_emd(*clouds)], clouds)


def test_the_auction_ends_on_a_cloud_that_is_not_finite():
    x, y = torch.randn(2, 2, 20, 3)
    x[0, 3] = torch.nan
    assert ops.emd(x, y).isnan().tolist() == [True, False]


def test_the_papers_emd_matches_a_stored_plan():
    clouds = list((0.2 * torch.randn(2, 3, 60, 3)).requires_grad_())
    distances = all_squared_distances(*clouds).double().sqrt()
    plan, supply, demand = 0, torch.ones(3, 60, 1), torch.ones(3, 1, 60)
    for sharpness in [4.0**power for power in range(7, -2, -1)] + [0]:
        affinity = demand * (-sharpness * distances.detach() ** 2).exp()
        flows = supply * affinity / (affinity.sum(2, keepdim=True) + 1e-9)
        flows = flows * (demand / (flows.sum(1, keepdim=True) + 1e-9)).clamp_max(1)
        plan = plan + flows
        supply, demand = (supply - flows.sum(2, keepdim=True)).relu(), (demand - flows.sum(1, keepdim=True)).relu()
    assert_twins([ops.papers_emd(*clouds)], [(plan * distances).sum((1, 2)).float() / 60], clouds, tolerance=1e-3)


def test_the_metric_names_the_kinds_apart():
    x, y = 0.2 * torch.randn(2, 5, 50, 3)
    values = {}
    for kind in "exact", "auction", "papers":
        metric = metrics.EarthMoversDistance(kind)
        for part in slice(2), slice(2, None):
            metric.update(x[part], y[part])
        values[kind] = metric.compute().item()
    assert values["exact"] == pytest.approx(metrics.exact_emd(x, y).mean().item())
    assert values["auction"] == pytest.approx(values["exact"], rel=0.01) and values["papers"] > 1.1 * values["exact"]
    with pytest.raises(ValueError, match="one size"):
        metrics.emd(x, y[:, 1:])


def test_retrieval_finds_what_trying_every_shape_does(run):
    clouds = [chair(number, number % 2 == 0).sample(256) for number in range(61)]
    Path("train").mkdir()
    for number, cloud in enumerate(clouds):
        np.save(f"train/{number}.npy" if number else "query.npy", cloud)
    boxed = ops.in_unit_box(torch.tensor(np.array(clouds)))
    distances, nearest = ops.exact_emd(boxed[:1].expand(60, -1, -1), boxed[1:]).sort()

    assert run("retrieve", "--content", "query.npy", "--train", "train", "--out", "found").status == 0
    listed = json.loads(Path("found/nearest.json").read_text())
    assert {each["label"] for each in listed} == {f"{row + 1}.npy" for row in nearest[:5]}
    assert [each["emd"] for each in listed] == pytest.approx(distances[:5].tolist(), rel=0.01)
    copy, other = stylenet3d.retrieve(3 * clouds[7] + 5, "train", count=2)
    assert copy.label == "7.npy" and copy.emd < 1e-4 < other.emd
