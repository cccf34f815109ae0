"""Farthest-point sampling, ball query and the networks' shortcuts, each against a slow, obvious twin."""

import pytest
import torch
from test_ops import all_squared_distances, assert_twins
from torch.nn import functional as F

from stylenet3d import CPTModule, ops
from stylenet3d.networks.implicit import interpolate
from stylenet3d.networks.multiscale import SetAbstraction
from stylenet3d.networks.tree import TreeGenerator
from stylenet3d.ops.grouping import ball_query_in_torch, farthest_points_in_torch


@pytest.mark.parametrize("sample", [ops.farthest_points, farthest_points_in_torch])
@pytest.mark.parametrize(("points", "count"), [(1, 1), (37, 37), (300, 20)])
def test_each_farthest_point_is_farthest_from_those_before(sample, points, count):
    clouds = torch.randn(3, points, 3)
    for squared, found in zip(all_squared_distances(clouds, clouds), sample(clouds, count), strict=True):
        chosen = [0]
        while len(chosen) < count:
            chosen.append(int(squared[chosen].amin(0).argmax()))
        assert found.tolist() == chosen


def test_more_points_than_a_cloud_has_are_refused():
    with pytest.raises(ValueError, match="5 of 4"):
        ops.farthest_points(torch.randn(1, 4, 3), 5)


@pytest.mark.parametrize("query", [ops.ball_query, ball_query_in_torch])
@pytest.mark.parametrize("radius", [0.05, 0.7, 9.0])
def test_a_ball_has_its_first_members(query, radius):
    centres, clouds = torch.randn(2, 30, 3), torch.randn(2, 101, 3)
    balls = (all_squared_distances(centres, clouds) < radius**2).flatten(0, 1)
    for inside, found in zip(balls, query(centres, clouds, radius, 8).flatten(0, 1), strict=True):
        members = inside.nonzero()[:8, 0].tolist() or [0]
        assert found.tolist() == members + members[:1] * (8 - len(members))


def test_max_pool_matches_amax():
    features = torch.randn(5, 9, 7, requires_grad=True)
    assert_twins([ops.max_pool(features)], [features.amax(1)], [features])


def test_set_abstraction_matches_an_mlp_on_every_neighbour():
    level, points, features = SetAbstraction(5, 8, 6), torch.randn(1, 20, 3), torch.randn(1, 20, 5)
    centres, index = points[:, :4], torch.randperm(20)[:12].view(1, 4, 3)
    rows = torch.cat([points[0][index] - centres[:, :, None], features[0][index]], dim=3)
    naive = level.rest(level.first(rows).relu()).relu().amax(2)
    assert_twins([level(points, features, centres, index)], [naive], list(level.parameters()))


def test_the_tree_matches_a_walk_from_node_to_node():
    tree, code = TreeGenerator([6, 5, 4], [2, 3, 2], support=2, adain=True), torch.randn(6)
    lines = [[code]]  # each node with its ancestors
    for depth, layer in enumerate(tree.layers):
        children = []
        for line, matrix in zip(lines, layer.branch, strict=True):
            inherited = sum(ancestor(node) for ancestor, node in zip(layer.ancestors, line, strict=True))
            for rank, child in enumerate(F.leaky_relu(line[-1] @ matrix, 0.2).split(len(matrix))):
                node = layer.narrow(layer.widen(child)) + inherited
                if depth < 2:
                    node = node + tree.finishes[depth].bias[rank, 0]
                    scale, shift = tree.finishes[depth].mapping(code).view(2, -1)[:, len(children)]
                    node = F.leaky_relu(F.layer_norm(node, node.shape) * scale + shift, 0.2)
                children.append([*line, node])
        lines = children
    naive = torch.stack([line[-1] for line in lines])
    assert_twins([tree(torch.stack([-code, code]))[1]], [naive], list(tree.parameters()), tolerance=1e-3)


def test_the_default_generator_has_the_published_size():
    with torch.device("meta"):
        generator = CPTModule().autoencoder.decoder
    assert round(sum(weights.numel() for weights in generator.parameters()) / 1e6, 1) == 24.5


@pytest.mark.parametrize("side", [2, 4])
def test_interpolation_matches_grid_sample(side):
    grids, points = torch.randn(2, 5, side, side, side, requires_grad=True), 0.4 * torch.randn(2, 50, 3)
    naive = F.grid_sample(grids, 2 * points.flip(2)[:, None, None], padding_mode="border", align_corners=True)
    assert_twins([interpolate(grids, points)], [naive[:, :, 0, 0].mT], [grids])


def test_stretching_finds_a_known_scale_and_shift_within_its_limit():
    cloud, scales, shifts = torch.rand(1, 500, 3), torch.tensor([1.2, 0.85, 1.0]), torch.tensor([0.1, 0.0, -0.1])
    found = ops.stretch_onto(cloud, cloud * scales + shifts, limit=0.5)
    torch.testing.assert_close(torch.cat(found)[:, 0], torch.stack([scales, shifts]), atol=0.02, rtol=0)
    assert ops.stretch_onto(cloud, 3 * cloud, limit=0.1)[0].max() == pytest.approx(1.1)
