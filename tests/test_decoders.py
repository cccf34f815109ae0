"""The published decoders against plain forms of themselves."""

import csv
from pathlib import Path

import pytest
import torch
from scipy.integrate import solve_ivp
from test_ops import assert_twins
from torch.nn import functional as F

import stylenet3d
from stylenet3d.modules import style_transfer
from stylenet3d.networks.decoders import DECODERS, DecoderSizes, atlasnet, meshflow


def naive_atlasnet(decoder, uv, content, modulation):
    """One patch after another, with batch norm as a layer of its own."""
    styles, patches = modulation.view(len(content), 2, decoder.patches, -1), []
    for patch in range(decoder.patches):
        x = (uv[patch] @ decoder.lift.weight[patch].T + content[:, None]).mT
        for layer, style in zip(decoder.layers, styles[:, :, patch, :, None].split(decoder.widths, 2), strict=True):
            x = (
                layer.weight[patch]
                @ (F.batch_norm(x, None, None, training=True) * (1 + style[:, 0]) + style[:, 1]).relu()
            )
        patches.append(x.mT + decoder.offsets[patch])
    return torch.stack(patches, dim=1)


@pytest.mark.parametrize("cached_values", [1, 2**21])
def test_atlasnet_matches_its_plain_form_and_evaluates_as_it_trained(cached_values, monkeypatch):
    monkeypatch.setattr(atlasnet, "_CACHED_VALUES", cached_values)
    decoder = DECODERS["atlasnet"](DecoderSizes(content=12, width=8, parts=3))
    codes = torch.randn(5, 12, requires_grad=True), torch.randn(5, decoder.modulation_size).div(4).requires_grad_()
    uv = torch.rand(3, 200, 2)
    for norm in decoder.norms:
        norm.momentum = 1.0
    trained = decoder.fold(uv, *codes)
    assert_twins([trained], [naive_atlasnet(decoder, uv, *codes)], [*codes, *decoder.parameters()], 1e-3)
    torch.testing.assert_close(decoder.eval().fold(uv, *codes), trained, atol=0.01, rtol=0)


@pytest.mark.parametrize(("order", "tolerance"), [(2, 1e-3), (4, 1e-4)])
def test_a_flow_ends_where_an_adaptive_solver_does(order, tolerance):
    flow, x, content = meshflow.Flow(6, 16, order).requires_grad_(False), torch.randn(2, 9, 3), torch.randn(2, 6)
    gate = flow.gate(content).tanh()[:, None]

    def velocity(_, flat):
        return flow.velocity(torch.tensor(flat).float().view_as(x), gate).flatten()

    exact = solve_ivp(velocity, (0, meshflow.DURATION), x.flatten(), rtol=1e-7, atol=1e-7).y[:, -1]
    torch.testing.assert_close(flow(x, content, 2), torch.tensor(exact).float().view_as(x), atol=tolerance, rtol=0)


@pytest.mark.parametrize("order", [2, 4])
def test_a_flows_error_falls_with_its_order(order):
    flow, x = meshflow.Flow(6, 16, order), torch.ones(1, 1, 3, dtype=torch.float64)
    flow.velocity = lambda x, gate: x * x  # from 1, it reaches 1 / (1 - t)
    coarse, fine = ((flow(x, torch.zeros(1, 6), steps) - 1 / (1 - meshflow.DURATION)).norm() for steps in (8, 16))
    assert (coarse / fine).log2().item() == pytest.approx(order, abs=0.1)


def test_a_flow_has_the_same_gradients_in_chunks_that_are_computed_again(monkeypatch):
    flow, x, content = meshflow.Flow(6, 16, 4), torch.randn(3, 9, 3), torch.randn(3, 6, requires_grad=True)
    stored = flow(x, content, 2)
    monkeypatch.setattr(meshflow, "_CACHED_VALUES", 1)
    monkeypatch.setattr(meshflow, "_spare_bytes", lambda device: 0)
    assert_twins([flow(x, content, 2)], [stored], [content, *flow.parameters()])


@pytest.mark.parametrize(("widest_gap", "steps"), [(1.0, [2, 2, 2]), (0.0, [2, 4, 8])])
def test_a_wide_gap_doubles_the_flows_steps_for_good(run, fit_folders, monkeypatch, widest_gap, steps):
    monkeypatch.setattr(style_transfer, "_WIDEST_GAP", widest_gap)
    run(*fit_folders, "--model.decoder=meshflow", "--trainer.max_epochs=2", "--trainer.default_root_dir=run")
    rows = [row for row in csv.DictReader(Path("run/metrics.csv").read_text().splitlines()) if row["val/flow_gap"]]
    assert [*(float(row["val/flow_steps"]) for row in rows), stylenet3d.load("run").generator.decoder.steps] == steps
