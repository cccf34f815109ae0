"""The commands that give a result for each of some files: `transfer`, `reconstruct`, `mix` and `shift`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from stylenet3d.cli.outputs import check_outputs, plan_outputs
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape, read_shape
from stylenet3d.geometry.colours import is_picture
from stylenet3d.geometry.reading import shape_files
from stylenet3d.geometry.turns import allowed_turns
from stylenet3d.loading import load, load_psnet
from stylenet3d.modules import PSNetModule, ShapeTranslator
from stylenet3d.report import ReportPage
from stylenet3d.runs import SHIPPED_PSNET

_PSNET_ALONE = "geometry_weight", "colour_weight"


def transfer(method: str | None, ckpt: Path | None, device: str, style: Path | None, **options: Any) -> None:
    """Restyle a file or a folder."""
    weights = {name: weight for name in _PSNET_ALONE if (weight := options.pop(name)) is not None}
    if method == "psnet":
        _optimise(load_psnet(ckpt or SHIPPED_PSNET, device), style, weights, **options)
    elif weights:
        raise InputError(f"--{next(iter(weights)).replace('_', '-')} goes only with --method psnet")
    elif ckpt is None or options["to"] is None:
        raise InputError("transfer needs --ckpt and --to, or else --method psnet and --style")
    else:
        allowed_turns(options["up"], options["front"])
        _translate(load(ckpt, device), style, **options)


def _translate(
    model: ShapeTranslator,
    style: Path | None,
    to: str,
    strength: float,
    samples: int | None,
    seed: int,
    noise: float | None,
    up: str | None,
    front: str | None,
    **files: Any,
) -> None:
    """Restyle with a trained model, once or in several variants."""
    model.domain_index(to)
    model.check_strength(strength)
    model.check_translating(has_example=style is not None)
    example = None if style is None else read_shape(style)
    files |= {"style": example, "clouds": model.draws_clouds}
    if samples is None and noise is None:
        _convert(lambda shape: [model.transfer(shape, to, example, strength, up, front)], **files)
        return
    count = 1 if samples is None else samples
    model.check_sampling(count, seed, noise, has_example=style is not None)
    files["folders"] = [""] if samples is None else [str(number) for number in range(count)]
    _convert(lambda shape: model.sample(shape, to, count, seed, noise, example, up, front), **files)


def _optimise(
    model: PSNetModule, style: Path | None, weights: dict[str, Any], strength: float, seed: int, **files: Any
) -> None:
    """Restyle with PSNet."""
    refused = {"to": "has no domains"} | dict.fromkeys(("samples", "noise"), "gives one result for a pair")
    for name, cause in (refused | dict.fromkeys(("up", "front"), "takes both shapes as they stand")).items():
        if files.pop(name) is not None:
            raise InputError(f"--{name} does not go with PSNet, which {cause}")
    if strength != 1:
        raise InputError("--strength does not go with PSNet: give --geometry-weight or --colour-weight")
    if style is None:
        raise InputError("PSNet needs --style: a shape or a picture")
    example = None if is_picture(style) else read_shape(style)
    files |= {"style": example, "clouds": True, "also_read": [style]}
    _convert(lambda shape: [model.transfer(shape, example or style, **weights)], **files)


def reconstruct(ckpt: Path, device: str, domain: str, up: str | None, front: str | None, **files: Any) -> None:
    """Redraw a file or a folder in its own style."""
    allowed_turns(up, front)
    model = load(ckpt, device)
    model.domain_index(domain)
    _convert(lambda shape: [model.reconstruct(shape, domain, up, front)], clouds=model.draws_clouds, **files)


def mix(ckpt: Path, device: str, fine: Path, up: str | None, front: str | None, **files: Any) -> None:
    """Redraw a file or a folder with the fine half of another shape's code."""
    allowed_turns(up, front)
    model, detail = load(ckpt, device), read_shape(fine)
    model.check_mixing()
    _convert(lambda shape: [model.mix(shape, detail, up, front)], style=detail, clouds=model.draws_clouds, **files)


def shift(
    ckpt: Path,
    device: str,
    source: Path,
    target: Path,
    strength: float,
    up: str | None,
    front: str | None,
    **files: Any,
) -> None:
    """Redraw a file or a folder with its codes moved as from the mean of one folder to that of another."""
    allowed_turns(up, front)
    model, sets = load(ckpt, device), (shape_files(source), shape_files(target))
    vector = model.shift_vector(*sets)
    files |= {"clouds": model.draws_clouds, "also_read": [*sets[0], *sets[1]]}
    _convert(lambda shape: [model.shift(shape, vector, strength, up, front)], **files)


def _convert(
    convert: Callable[[Shape], list[Shape]],
    content: Path,
    out: Path,
    format: str | None,
    overwrite: bool,
    clouds: bool,
    also_read: Sequence[Path] = (),
    folders: Sequence[str] = ("",),
    style: Shape | None = None,
    report: Path | bool | None = None,
) -> None:
    """Finish every file that can be read, and then report the others. An input gets an output in each folder.

    Results that are `clouds` stay so unless a mesh format is asked for.
    """
    out, content = out.expanduser(), content.expanduser()
    plan = {
        source: [out / folder / output.relative_to(out) for folder in folders]
        for source, output in plan_outputs(content, out, format or ("ply" if clouds else None)).items()
    }
    pages = [report if isinstance(report, Path) else out / "report.html"] * bool(report)
    inputs = [*plan, *also_read, *([style.file] if style and style.file else [])]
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
