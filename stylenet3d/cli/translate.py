"""`transfer` and `reconstruct`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from stylenet3d.cli.outputs import check_outputs, plan_outputs
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape, read_shape
from stylenet3d.geometry.turns import allowed_turns
from stylenet3d.loading import load
from stylenet3d.report import ReportPage


def transfer(
    ckpt: Path,
    device: str,
    to: str,
    style: Path | None,
    strength: float,
    samples: int | None,
    seed: int,
    noise: float | None,
    up: str | None,
    front: str | None,
    **files: Any,
) -> None:
    """Restyle a file or a folder, once or in several variants."""
    allowed_turns(up, front)
    model = load(ckpt, device)
    model.domain_index(to)
    model.check_strength(strength)
    example = None if style is None else read_shape(style)
    if samples is None and noise is None:
        _convert(lambda shape: [model.transfer(shape, to, example, strength, up, front)], style=example, **files)
        return
    count = 1 if samples is None else samples
    model.check_sampling(count, seed, noise, has_example=style is not None)
    files["folders"] = [""] if samples is None else [str(number) for number in range(count)]
    _convert(lambda shape: model.sample(shape, to, count, seed, noise, example, up, front), style=example, **files)


def reconstruct(ckpt: Path, device: str, domain: str, up: str | None, front: str | None, **files: Any) -> None:
    """Redraw a file or a folder in its own style."""
    allowed_turns(up, front)
    model = load(ckpt, device)
    model.domain_index(domain)
    _convert(lambda shape: [model.reconstruct(shape, domain, up, front)], **files)


def _convert(
    convert: Callable[[Shape], list[Shape]],
    content: Path,
    out: Path,
    format: str | None,
    overwrite: bool,
    folders: Sequence[str] = ("",),
    style: Shape | None = None,
    report: Path | bool | None = None,
) -> None:
    """Finish every file that can be read, and then report the others. An input gets an output in each folder."""
    out, content = out.expanduser(), content.expanduser()
    plan = {
        source: [out / folder / output.relative_to(out) for folder in folders]
        for source, output in plan_outputs(content, out, format).items()
    }
    pages = [report if isinstance(report, Path) else out / "report.html"] * bool(report)
    inputs = [*plan, *([style.file] if style and style.file else [])]
    check_outputs([*pages, *(output for outputs in plan.values() for output in outputs)], inputs, overwrite)
    problems, page = [], ReportPage(content.name or "results")
    for source, outputs in tqdm(plan.items(), unit="shape", disable=None, leave=False, delay=1):
        try:
            results = convert(shape := read_shape(source))
            for result, output in zip(results, outputs, strict=True):
                result.save(output)
        except InputError as problem:
            problems.append(str(problem))
            continue
        if pages:
            page.add(str(source.relative_to(content) if content.is_dir() else source.name), shape, style, results)
    if written := len(plan) - len(problems):
        print(f"Wrote {written * len(folders)} of {len(plan) * len(folders)} shapes to {out}")
        for path in pages:
            page.save(path)
            print(f"Wrote {path}")
    if problems:
        raise InputError("\n".join(problems))
