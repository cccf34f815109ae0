"""Each fast op against a slow, obvious twin."""

import copy
import os
import subprocess
import sys

import pytest
import torch
from torch import nn

from stylenet3d.ops import (
    chamfer_distance,
    masked_max,
    nearest_neighbours,
    pooled_linear,
    pooled_pointwise,
    sample_faces,
)
from stylenet3d.ops.linear import linear
from stylenet3d.ops.moments import mean_and_covariance, moments
from stylenet3d.ops.neighbours import search_in_chunks


def all_squared_distances(x, y):
    return (x[:, :, None] - y[:, None]).square().sum(3)


def naive_chamfer(x, y):
    squared = all_squared_distances(x, y)
    return squared.amin(2).mean(1) + squared.amin(1).mean(1)


@pytest.mark.parametrize("sizes", [(1, 1, 1), (3, 255, 7), (2, 257, 600), (1, 40, 9000), (3, 777, 2049)])
@pytest.mark.parametrize("search", [nearest_neighbours, lambda x, y: search_in_chunks(x, y, pairs=5000)])
def test_neighbours_match_the_full_matrix(sizes, search):
    batch, n, m = sizes
    x, y = torch.randn(batch, n, 3), torch.randn(batch, m, 3)
    assert torch.equal(search(x, y), all_squared_distances(x, y).argmin(2))


AWKWARD = {
    "flat": lambda x: x * torch.tensor([1, 1, 0]),
    "on a grid, with repeats": lambda x: x.round(),
    "all one point": lambda x: x * 0 + torch.rand(3),
    "with a far outlier": lambda x: x.index_fill(1, torch.tensor(5), 1e7),
    "far from the origin": lambda x: x + 1e4,
    "tiny": lambda x: x * 1e-15,
    "far apart": lambda x: x + 100 * torch.randn(3),
}


@pytest.mark.parametrize("count", [300, 2000])
@pytest.mark.parametrize("kind", AWKWARD)
def test_neighbours_are_nearest_in_awkward_clouds(kind, count):
    x, y = (AWKWARD[kind](torch.randn(2, count, 3)) for _ in range(2))
    squared = all_squared_distances(x, y)
    found = squared.gather(2, nearest_neighbours(x, y)[..., None])[..., 0]
    torch.testing.assert_close(found, squared.amin(2), atol=0, rtol=1e-6)


@pytest.mark.parametrize("count", [300, 2000])
@pytest.mark.parametrize("fault", [torch.nan, torch.inf])
def test_a_point_that_is_not_finite_spoils_only_its_own_shape(fault, count):
    x, y = torch.randn(2, 2, count, 3)
    y[0, 7, 1] = fault
    distances = chamfer_distance(x, y)
    assert not distances[0].isfinite()
    torch.testing.assert_close(distances[1], naive_chamfer(x, y)[1])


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
    with torch.no_grad():
        torch.testing.assert_close(pooled_pointwise(points, network, weight), naive)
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


def assert_twins(fast, naive, inputs, tolerance=1e-4):
    """Tuples of outputs agree, and so do their gradients."""
    upstream = [torch.randn_like(output) for output in naive]
    results = [(outputs, torch.autograd.grad(outputs, inputs, upstream)) for outputs in (tuple(fast), tuple(naive))]
    torch.testing.assert_close(*results, atol=tolerance, rtol=tolerance)


def test_a_large_product_matches_linear(monkeypatch):
    monkeypatch.setattr("stylenet3d.ops.linear._CONVOLVES", True)
    inputs = [torch.randn(*size).div(8).requires_grad_() for size in [(2, 600, 256), (256, 256), (256,)]]
    assert_twins([linear(*inputs)], [nn.functional.linear(*inputs)], inputs)


def test_moments_match_their_definitions():
    x = torch.randn(3, 5000, 6).add(3).requires_grad_()
    assert_twins(moments(x), (x.mean(1), x.var(1, correction=0)), x)
    assert_twins(mean_and_covariance(x[0]), (x[0].mean(0), x[0].T.cov(correction=0)), x)


def test_masked_max_matches_product_and_max():
    inputs = torch.rand(3, 50, 7, requires_grad=True), torch.rand(3, 50, requires_grad=True)
    assert_twins([masked_max(*inputs)], [(inputs[0] * inputs[1][..., None]).amax(1)], inputs)


def check_the_cuda_kernel(device):
    from stylenet3d.ops.neighbours_triton import search_in_tiles

    for batch, n, m in (1, 1, 1), (3, 129, 7), (2, 300, 203):
        x, y = torch.randn(batch, 3, n, device=device).mT, torch.randn(batch, m, 3, device=device)
        assert torch.equal(search_in_tiles(x, y), all_squared_distances(x, y).argmin(2))
    assert search_in_tiles(x * torch.nan, y).max() < m  # an index out of range would end the process


def test_the_cuda_kernel_matches_the_full_matrix_in_the_interpreter():
    pytest.importorskip("triton")
    environment = os.environ | {"TRITON_INTERPRET": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    script = f"import {__name__} as tests; tests.check_the_cuda_kernel('cpu')"
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_cuda_kernel_matches_the_full_matrix_on_a_gpu():
    check_the_cuda_kernel("cuda")
