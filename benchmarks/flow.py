"""How far a MeshFlow model's fixed steps lie from an adaptive solver, and how often each one's meshes cross themselves.

usage: python benchmarks/flow.py RUN FOLDER DOMAIN

It reconstructs 12 shapes of FOLDER. Distances are shares of a shape's diagonal.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from scipy.integrate import solve_ivp

import stylenet3d
from stylenet3d import Shape
from stylenet3d.evaluation.trials import spread
from stylenet3d.geometry.open3d_import import import_open3d
from stylenet3d.geometry.reading import shape_files
from stylenet3d.networks.decoders.meshflow import DURATION, Flow


def adaptive(flow: Flow, x: torch.Tensor, content: torch.Tensor, steps: int) -> torch.Tensor:
    """`Flow.forward` by Dormand-Prince."""
    gate = flow.gate(content).tanh()[:, None]

    def velocity(_: float, flat: np.ndarray) -> np.ndarray:
        return flow.velocity(torch.from_numpy(flat).to(x).view(x.shape), gate).flatten().numpy()

    ends = solve_ivp(velocity, (0, DURATION), x.flatten().double(), rtol=1e-7, atol=1e-7).y[:, -1]
    return torch.from_numpy(ends).to(x).view(x.shape)


def report(name: str, meshes: list[Shape], exact: list[Shape]) -> None:
    o3d, moves, gaps, crossings = import_open3d(), [], [], 0
    for mesh, right in zip(meshes, exact, strict=True):
        vertices, scene = right.to_unit_box(mesh.vertices), o3d.t.geometry.RaycastingScene()
        scene.add_triangles(right.to_unit_box(right.vertices).astype(np.float32), right.corners.astype(np.uint32))
        moves += [np.linalg.norm(mesh.vertices - right.vertices, axis=1) / right.diagonal]
        gaps += [scene.compute_distance(vertices.astype(np.float32)).numpy()]
        legacy = o3d.t.geometry.TriangleMesh(vertices, mesh.corners).to_legacy()
        crossings += len(legacy.get_self_intersecting_triangles())
    moved, off = (
        f"mean {x.mean():.3%}, 99th percentile {np.quantile(x, 0.99):.3%}, most {x.max():.2%}"
        for x in map(np.array, (moves, gaps))
    )
    print(f"{name}\n  from its vertex: {moved}\n  from its surface: {off}\n  crossing pairs: {crossings:,}", flush=True)


if __name__ == "__main__":
    run, folder, domain = sys.argv[1:]
    model, files = stylenet3d.load(run), spread(shape_files(Path(folder)), 12)
    decoder = model.generator.decoder
    with patch.object(Flow, "forward", adaptive):
        exact = [model.reconstruct(file, domain) for file in files]
    report("the adaptive solver", exact, exact)
    # Its own steps, and then those of the paper presets.
    for steps, order in dict.fromkeys([(decoder.steps, decoder.flows[0].order), (2, 4)]):
        decoder.steps = steps
        for flow in decoder.flows:
            flow.order = order
        report(f"{steps} steps of order {order}", [model.reconstruct(file, domain) for file in files], exact)
