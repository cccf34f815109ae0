"""`transfer` and `reconstruct`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from stylenet3d.cli.outputs import check_outputs, plan_outputs
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape, read_shape
from stylenet3d.loading import load


def transfer(
    ckpt: Path,
    device: str,
    to: str,
    style: Path | None,
    samples: int | None,
    seed: int,
    noise: float | None,
    **files: Any,
) -> None:
    """Restyle a file or a folder, once or in several variants."""
    model = load(ckpt, device)
    model.domain_index(to)
    example = None if style is None else read_shape(style)
    if samples is None and noise is None:
        _convert(lambda path: [model.transfer(path, to, example)], [""], [style] if style else [], **files)
        return
    count = 1 if samples is None else samples
    model.check_sampling(count, seed, noise, has_example=style is not None)
    folders = [""] if samples is None else [str(number) for number in range(count)]
    _convert(
        lambda path: model.sample(path, to, count, seed, noise, example), folders, [style] if style else [], **files
    )


def reconstruct(ckpt: Path, device: str, domain: str, **files: Any) -> None:
    """Redraw a file or a folder in its own style."""
    model = load(ckpt, device)
    model.domain_index(domain)
    _convert(lambda path: [model.reconstruct(path, domain)], [""], [], **files)


def _convert(
    convert: Callable[[Path], list[Shape]],
    folders: list[str],
    also_read: list[Path],
    content: Path,
    out: Path,
    format: str | None,
    overwrite: bool,
) -> None:
    """Finish every file that can be read, and then report the others. An input gets an output in each folder."""
    out = out.expanduser()
    plan = {
        source: [out / folder / output.relative_to(out) for folder in folders]
        for source, output in plan_outputs(content.expanduser(), out, format).items()
    }
    check_outputs([output for outputs in plan.values() for output in outputs], [*plan, *also_read], overwrite)
    problems = []
    for source, outputs in tqdm(plan.items(), unit="shape", disable=None, leave=False, delay=1):
        try:
            for shape, output in zip(convert(source), outputs, strict=True):
                shape.save(output)
        except InputError as problem:
            problems.append(str(problem))
    if written := len(plan) - len(problems):
        print(f"Wrote {written * len(folders)} of {len(plan) * len(folders)} shapes to {out}")
    if problems:
        raise InputError("\n".join(problems))
