"""Each fast op against a slow, obvious twin."""

import copy

import pytest
import torch
from torch import nn

from stylenet3d.ops import chamfer_distance, nearest_neighbours, pooled_linear, pooled_pointwise, sample_faces
from stylenet3d.ops.neighbours import search_in_chunks


def all_squared_distances(x, y):
    return (x[:, :, None] - y[:, None]).square().sum(3)


def naive_chamfer(x, y):
    squared = all_squared_distances(x, y)
    return squared.amin(2).mean(1) + squared.amin(1).mean(1)


@pytest.mark.parametrize("sizes", [(1, 1, 1), (3, 255, 7), (2, 257, 600), (1, 40, 9000)])
@pytest.mark.parametrize("search", [nearest_neighbours, lambda x, y: search_in_chunks(x, y, pairs=5000)])
def test_neighbours_match_the_full_matrix(sizes, search):
    batch, n, m = sizes
    x, y = torch.randn(batch, n, 3), torch.randn(batch, m, 3)
    assert torch.equal(search(x, y), all_squared_distances(x, y).argmin(2))


@pytest.mark.parametrize("sizes", [(2, 300, 300), (3, 17, 520), (1, 8200, 30)])
def test_chamfer_and_its_gradients_match_the_full_matrix(sizes):
    batch, n, m = sizes
    clouds = torch.randn(batch, n, 3, requires_grad=True), torch.randn(batch, m, 3, requires_grad=True)
    fast, naive, weights = chamfer_distance(*clouds), naive_chamfer(*clouds), torch.rand(batch)
    torch.testing.assert_close(fast, naive)
    torch.testing.assert_close(torch.autograd.grad(fast, clouds, weights), torch.autograd.grad(naive, clouds, weights))


@pytest.mark.parametrize("shape", [(3, 5, 3), (2, 5, 2), (5, 3), (2, 0, 3)])
def test_chamfer_refuses_clouds_that_do_not_fit(shape):
    with pytest.raises(ValueError, match=r"expected|empty"):
        chamfer_distance(torch.zeros(2, 5, 3), torch.zeros(shape))


@pytest.mark.parametrize("mode", ["train", "eval"])
def test_pooling_matches_linear_norm_and_max(mode):
    features, weight = torch.randn(4, 90, 12).add(1).requires_grad_(), torch.randn(20, 12, requires_grad=True)
    norm = nn.BatchNorm1d(20).train(mode == "train")
    for values in norm.weight, norm.bias, norm.running_mean:
        nn.init.normal_(values)  # negative scales too
    twin = copy.deepcopy(norm)

    fast = pooled_linear(features, weight, norm)
    naive = twin((features @ weight.T).mT).amax(2)

    torch.testing.assert_close(fast, naive, atol=1e-4, rtol=1e-4)
    upstream, own = torch.randn_like(fast), [*norm.parameters()]
    torch.testing.assert_close(
        torch.autograd.grad(fast, [features, weight, *own], upstream),
        torch.autograd.grad(naive, [features, weight, *twin.parameters()], upstream),
        atol=1e-4,
        rtol=1e-4,
    )
    torch.testing.assert_close((norm.running_mean, norm.running_var), (twin.running_mean, twin.running_var))


def test_pointwise_pooling_matches_network_and_max():
    points, weight = torch.randn(4, 90, 3, requires_grad=True), torch.randn(20, 12, requires_grad=True)
    network = nn.Sequential(nn.Linear(3, 12), nn.Tanh())
    fast, naive = pooled_pointwise(points, network, weight), (network(points) @ weight.T).amax(1)
    inputs, upstream = [points, weight, *network.parameters()], torch.randn_like(fast)
    torch.testing.assert_close(fast, naive)
    torch.testing.assert_close(
        torch.autograd.grad(fast, inputs, upstream), torch.autograd.grad(naive, inputs, upstream)
    )


def test_pooling_in_bfloat16_finds_near_winners_among_negative_values():
    features, weight = torch.rand(3, 200, 8), -torch.rand(16, 8)
    with torch.autocast("cpu", torch.bfloat16):
        pooled = pooled_pointwise(features, nn.Identity(), weight)
    torch.testing.assert_close(pooled, (features @ weight.T).amax(1), atol=0, rtol=0.02)


def test_face_samples_follow_area_in_any_leading_part():
    small, large = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 0, 1], [3, 0, 1], [0, 1, 1]]
    vertices = torch.tensor([small + large], dtype=torch.float32, requires_grad=True)
    points = sample_faces(vertices, torch.arange(6).view(2, 3), 20_000)[0]
    on_large = points[:, 2] > 0.5
    assert on_large.float().mean().item() == pytest.approx(0.75, abs=0.001)
    assert on_large[:2000].float().mean().item() == pytest.approx(0.75, abs=0.03)
    assert points[on_large].mean(0).tolist() == pytest.approx([1, 1 / 3, 1], abs=0.02)
    points[:, 0].mean().backward()
    assert vertices.grad[0, :, 0].tolist() == pytest.approx([1 / 12] * 3 + [1 / 4] * 3, abs=0.01)
