"""Time the ops, and each feature on a small and a large input, with peak memory. Run it on an idle Linux machine.

usage: python benchmarks/speed.py [ops] [data] [api] [commands] [latent] [limits]

`steps.py` times training.
"""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
import trimesh
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

import stylenet3d
from stylenet3d import Shape, ops
from stylenet3d.cli import main
from stylenet3d.datamodules import FolderPairDataModule
from stylenet3d.ops import grouping
from stylenet3d.synthetic import DOMAINS, chair


def report(name: str, work: Callable[[], object], repeats: int = 3) -> None:
    """Print the best of `repeats` times of `work`, and the peak memory of this process or of the command it ran."""
    times = []
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    for _ in range(repeats):
        start = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - start)
    own = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    peak = int(outcome.stderr.split()[-1]) if isinstance(outcome, subprocess.CompletedProcess) else own
    print(f"{name:62}{min(times):9.3f} s{peak / 2**20:7.2f} GB", flush=True)


def command(name: str, line: str, repeats: int = 1) -> None:
    """Time `stylenet3d LINE` from the start of its process. GNU time gives its peak."""
    words = ["time", "-f", "%M", sys.executable, *(["-c", name] if not line else ["-m", "stylenet3d", *line.split()])]
    report(name, partial(subprocess.run, words, check=True, capture_output=True), repeats)


@cache
def folder(count: int) -> str:
    """A folder with `count` chairs in each domain."""
    for domain in DOMAINS:
        for number in range(count):
            chair(number, domain == "armchair", f"timed {domain}").save(f"{count}/{domain}/{number}.obj")
    return str(count)


@cache
def mesh(triangles: int, suffix: str = "glb") -> str:
    """A textured armchair of about that many triangles."""
    coarse = chair(0, arms=True, series="timed", textured=True)
    vertices, faces, origins = coarse.vertices, coarse.corners, np.arange(len(coarse.corners))
    while 4 * len(faces) <= triangles or len(faces) < 0.99 * triangles:
        split = np.arange(min(len(faces), (triangles - len(faces)) // 3))
        vertices, faces = trimesh.remesh.subdivide(vertices, faces, split)
        origins = np.concatenate([origins[len(split) :], origins[split].repeat(4)])
    Shape(vertices, faces, coarse.looks_or_plain.take(origins)).save(path := f"mesh_{triangles}.{suffix}")
    return path


@cache
def cloud(points: int) -> str:
    Shape(chair(0, arms=True, series="timed").sample(points)).save(path := f"cloud_{points}.ply")
    return path


@cache
def brief_run(name: str, preset: str, *flags: str) -> str:
    """The folder of a run of two steps. A model's speed hardly depends on what it has learned."""
    data = [f"--data.{side}={folder(200)}/{domain}" for side, domain in zip("ab", DOMAINS, strict=True)]
    flags += ("--trainer.max_steps=2", "--trainer.enable_progress_bar=false", f"--trainer.default_root_dir={name}")
    with contextlib.redirect_stdout(io.StringIO()):
        main(["fit", f"--config={preset}", *data, *flags])
    return name


def lean() -> str:
    return brief_run("lean", "folders.yaml")


def latent(method: str) -> str:
    return brief_run(
        method,
        f"folders_{method}.yaml",
        "--model.autoencoder_share=0",
        "--data.batches_per_epoch=2",
        "--scored_shapes=0",
    )


def time_ops() -> None:
    def with_trees(x: torch.Tensor, y: torch.Tensor) -> object:
        pairs = zip([*x.numpy(), *y.numpy()], [*y.numpy(), *x.numpy()], strict=True)
        return [KDTree(b).query(a, workers=torch.get_num_threads()) for a, b in pairs]

    for batch, count in (16, 2500), (1, 100_000), (1, 1_000_000):
        samples = [chair(n, arms=True, series="timed").sample(count) for n in range(2 * batch)]
        x, y = torch.tensor(np.array(samples)).float().chunk(2)
        y = y if batch > 1 else x[:, torch.randperm(count)] + 0.001
        report(f"Chamfer, {batch} x {count:,}", partial(ops.chamfer_distance, x, y))
        report("  with SciPy's k-d tree", partial(with_trees, x, y))
    features, weight = torch.randn(16, 2500, 128, requires_grad=True), torch.randn(1024, 128, requires_grad=True)
    norm = torch.nn.BatchNorm1d(1024)
    report("PointNet's widest layer and max", lambda: ops.pooled_linear(features, weight, norm).sum().backward())
    report("  in plain PyTorch", lambda: norm(weight @ features.mT).max(2).values.sum().backward())

    x, y = (ops.in_unit_box(torch.tensor(chair(n, True, "timed").sample(2048)).float()[None]) for n in range(2))
    again = ops.in_unit_box(torch.tensor(chair(0, True, "timed").sample(2048, seed=1)).float()[None])
    for kind, other in ("two chairs", y), ("two samples of one", again):
        costs = torch.cdist(x[0].double(), other[0].double()).numpy()
        report(f"SciPy's assignment, 2,048 points of {kind}", partial(linear_sum_assignment, costs), 2)
        for distance in ops.emd, ops.papers_emd:
            excess = distance(x, other).item() / costs[linear_sum_assignment(costs)].mean() - 1
            report(f"  {distance.__name__}, {excess:.2%} above it", partial(distance, x, other))
    for count in 2048, 20_480:
        clouds = torch.tensor(np.array([chair(n, True, "timed").sample(count) for n in range(16)])).float()
        clouds = ops.in_unit_box(clouds)
        for name, sample in ("", ops.farthest_points), (", in plain PyTorch", grouping.farthest_points_in_torch):
            report(f"512 farthest of 16 x {count:,} points{name}", partial(sample, clouds, 512))
        for name, query in ("", ops.ball_query), (", in plain PyTorch", grouping.ball_query_in_torch):
            report(f"  balls of 64 round them{name}", partial(query, clouds[:, :512], clouds, 0.1, 64))


def time_data() -> None:
    for count in 100, 1000:
        a, b = (Path(folder(count), domain) for domain in DOMAINS)
        for state in "", ", cached":
            report(
                f"preparing {2 * count:,} meshes{state}", lambda a=a, b=b: FolderPairDataModule(a, b).prepare_data(), 1
            )


def time_api() -> None:
    inputs = mesh(1000), mesh(100_000), mesh(100_000, "obj"), mesh(1_000_000), cloud(200_000), cloud(2_000_000)
    for path in inputs:
        report(f"read {path}", partial(stylenet3d.read_shape, path), 2)
        report("  save", partial(stylenet3d.read_shape(path).save, f"saved{Path(path).suffix}"), 2)
    for name in lean(), "chairs":
        model = stylenet3d.load(name)
        for path in inputs:
            report(f"{name}: transfer {path}", partial(model.transfer, path, "straight"), 2)
        for size in 1000, 100_000:
            plain, styles = model.transfer(mesh(size), "straight"), [mesh(size), chair(1, arms=True)]
            report(f"{name}: add a style's arms, {size:,}", partial(model.transfer, plain, "armchair", styles[0]), 2)
            report(f"{name}: 8 variants, {size:,}", partial(model.sample, plain, "armchair", 8, noise=0.1), 2)
            report(f"{name}: a walk of 8, {size:,}", partial(model.walk, [plain], "armchair", styles), 2)


def time_commands() -> None:
    for statement in "import stylenet3d", "import torch, pytorch_lightning":
        command(statement, "", 3)
    command("--help", "--help", 3)
    for name in lean(), "chairs":
        transfer = f"transfer --ckpt {name} --to straight --out out --overwrite --content"
        command(f"{name}: transfer one mesh", f"{transfer} {mesh(1000)}", 3)
        command(f"{name}: transfer 100,000 triangles, with a report", f"{transfer} {mesh(100_000)} --report")
        for count in (100, 1000) if name == "lean" else (100,):
            command(f"{name}: transfer {count:,} meshes", f"{transfer} {folder(count)}/armchair")
    test = " ".join(f"{folder(200)}/{domain}" for domain in DOMAINS)
    for limit in 20, 200:
        command(f"lean: evaluate {2 * limit} shapes", f"evaluate --ckpt lean --test {test} --limit {limit}")
    for size in 1000, 100_000:
        command(f"inspect {mesh(size)}", f"inspect {mesh(size)}")
        command(f"view {mesh(size)}", f"view {mesh(size)}")
        contents = f"--content {mesh(size)} {folder(200)}/armchair/0.obj"
        command(f"walk from {mesh(size)}", f"walk --ckpt lean --to armchair --out walk --overwrite {contents}")


def time_latent() -> None:
    small, large = mesh(1000), mesh(100_000)
    for method in "cpt", "logan", "unist":
        model = stylenet3d.load(latent(method))
        for path in small, large:
            report(f"{method}: transfer {path}", partial(model.transfer, path, "straight"), 2)
        command(
            f"{method}: transfer 100 meshes",
            f"transfer --ckpt {method} --to straight --out {method}/out --content {folder(100)}/armchair",
        )
    model, psnet = stylenet3d.load("cpt"), stylenet3d.load_psnet()
    report("cpt: a result's surface", model.transfer(small, "straight").surface)
    for path in small, large:
        report(f"cpt: mix {path}", partial(model.mix, path, small), 2)
    for path in small, cloud(200_000):
        report(f"psnet: transfer {path}", partial(psnet.transfer, path, chair(1, False, "timed", textured=True)), 1)
    for count in 100, 1000:
        a, b = (f"{folder(count)}/{domain}" for domain in DOMAINS)
        files = f"--ckpt cpt --content {small} --out out --overwrite"
        command(f"cpt: shift between {count:,} and {count:,} meshes", f"shift {files} --source {a} --target {b}")
        command(f"cpt: retrieve among {count:,} meshes", f"retrieve {files} --to straight --train {b}")
        report("  again, in Python", partial(stylenet3d.retrieve, small, b), 1)
    command("cpt: mix", f"mix {files} --fine {large}")
    command("psnet: transfer", f"transfer --method psnet --content {small} --style {large} --out out --overwrite")


def time_limits() -> None:
    for path in mesh(5_000_000), mesh(5_000_000, "obj"), cloud(20_000_000):
        command(f"chairs: transfer {path}", f"transfer --ckpt chairs --to straight --out huge --content {path}")
        shutil.rmtree("huge")


if __name__ == "__main__":
    parts = {"ops": time_ops, "data": time_data, "api": time_api, "commands": time_commands}
    parts |= {"latent": time_latent, "limits": time_limits}
    warnings.simplefilter("ignore", stylenet3d.ShapeWarning)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ["STYLENET3D_CACHE"] = scratch
        for part in sys.argv[1:] or parts:
            parts[part]()
