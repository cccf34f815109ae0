"""`transfer` and `reconstruct`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from stylenet3d.cli.outputs import check_outputs, plan_outputs
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape, read_shape
from stylenet3d.loading import load


def transfer(ckpt: Path, device: str, to: str, style: Path | None, **files: Any) -> None:
    """Restyle a file or a folder."""
    model = load(ckpt, device)
    model.domain_index(to)
    example = None if style is None else read_shape(style)
    _convert(partial(model.transfer, to=to, style=example), [style] if style else [], **files)


def reconstruct(ckpt: Path, device: str, domain: str, **files: Any) -> None:
    """Redraw a file or a folder in its own style."""
    model = load(ckpt, device)
    model.domain_index(domain)
    _convert(partial(model.reconstruct, domain=domain), [], **files)


def _convert(
    convert: Callable[[Path], Shape],
    also_read: list[Path],
    content: Path,
    out: Path,
    format: str | None,
    overwrite: bool,
) -> None:
    """Finish every file that can be read, and then report the others."""
    plan = plan_outputs(content.expanduser(), out.expanduser(), format)
    check_outputs(plan.values(), [*plan, *also_read], overwrite)
    problems = []
    for source, output in tqdm(plan.items(), unit="shape", disable=None, leave=False, delay=1):
        try:
            convert(source).save(output)
        except InputError as problem:
            problems.append(str(problem))
    if written := len(plan) - len(problems):
        print(f"Wrote {output}" if len(plan) == 1 else f"Wrote {written} of {len(plan)} shapes to {out}")
    if problems:
        raise InputError("\n".join(problems))
