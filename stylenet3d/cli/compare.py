"""`compare`: train every method on the same two folders, and score, time and picture them side by side."""

import itertools
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import torch

from stylenet3d.checkpoints import read_checkpoint
from stylenet3d.cli.outputs import check_outputs
from stylenet3d.cli.series import RECORD, train_once
from stylenet3d.evaluation.comparison import evaluate_checkpoints, folder_data, in_order
from stylenet3d.evaluation.report import COLUMNS, Report, cell, markdown_table
from stylenet3d.evaluation.rules import Rule, mean_shift, psnet_rule
from stylenet3d.evaluation.scores import run_model
from stylenet3d.evaluation.trials import Trial, trials_from_folders
from stylenet3d.files import replacing
from stylenet3d.geometry.render import INPUT_COLOUR, RESULT_COLOUR, render_rows
from stylenet3d.loading import load, load_psnet
from stylenet3d.metrics import Backbone
from stylenet3d.modules import CPTModule, ShapeTranslator
from stylenet3d.runs import LAST_CHECKPOINT

# method: (its row's name, its configs)
_TRAINED = {
    "edit": ("editing", ["folders_edit"]),
    "lean": ("3DSNet, lean", ["folders"]),
    "atlasnet": ("3DSNet, AtlasNet", ["chairs_atlasnet", "my_data", "cpu"]),
    "meshflow": ("3DSNet, MeshFlow", ["chairs_meshflow", "my_data", "cpu"]),
    "cpt": ("CPT", ["folders_cpt"]),
    "logan": ("LOGAN", ["folders_logan"]),
    "unist": ("UNIST", ["folders_unist"]),
}
_SCORES = "score", "arrived", "kept", "copied", "twin_error", "sts", "reconstruction", "cycle"
_PICTURED = 4  # shapes of each domain, which are also the ones that are timed
_REDUCED = " †"


def compare(
    train: list[Path],
    test: list[Path],
    pictured: list[Path] | None,
    runs: Path,
    out: Path,
    overwrite: bool,
    methods: list[str],
    fit_arguments: list[str],
    backbone: Path | None,
    **scoring: Any,
) -> None:
    """Write `comparison.md`, `.png` and `.json`. A method whose run is in `runs` is not trained again."""
    page, picture, record = (out / f"comparison.{suffix}" for suffix in ("md", "png", "json"))
    check_outputs([page, picture, record], [], overwrite)
    scoring = {"samples": 0} | {name: value for name, value in scoring.items() if value is not None}
    device, trained, models = scoring.get("device", "cpu"), dict[str, Path](), dict[str, ShapeTranslator]()
    for method in methods:
        name, configs = _TRAINED[method]
        if (runs / method / RECORD).exists() or not (runs / method / LAST_CHECKPOINT).exists():
            folders = [f"--data.{side}={folder.absolute()}" for side, folder in zip("ab", train, strict=True)]
            train_once(runs / method, [*(f"--config={config}.yaml" for config in configs), *folders, *fit_arguments])
        model = load(runs / method, device)
        name += _REDUCED * _is_reduced(model)
        trained[name], models[name] = runs / method, model

    data = folder_data(train, next(iter(models.values())).domains)
    rules = {f"PSNet{_REDUCED}": psnet_rule(load_psnet(device=device))}
    for name, model in models.items():
        if isinstance(model, CPTModule):
            rules[f"mean-vector shift{_REDUCED * name.endswith(_REDUCED)}"] = mean_shift(model, data)
    scoring["backbone"] = backbone and Backbone(backbone)
    report = evaluate_checkpoints(trained, test, train, rules=rules, papers=False, **scoring)

    turns = [source.turn for source in data.sources]
    trials = trials_from_folders(in_order(pictured or test, data.domains), data.domains, _PICTURED, turns)
    seconds = _picture_and_time(models | rules, trials, picture)
    text = f"{_table(report, trained, seconds)}\n\n{report.caption}\n"
    text += f"Time per shape is on {device} (threads: {torch.get_num_threads()}). † marks networks of reduced size.\n"
    for path, contents in (record, report.to_json()), (page, f"# Comparison\n\n{text}\n![Results]({picture.name})\n"):
        with replacing(path) as scratch:
            scratch.write_text(contents, "utf-8")
    print(f"{text}Wrote {page}")


def _is_reduced(model: ShapeTranslator) -> bool:
    """Whether it is a published design with fewer weights than the published defaults give."""
    if (decoder := model.hparams.get("decoder")) == "lean":
        return False
    with torch.random.fork_rng(devices=[]):
        published = type(model)(**{"decoder": decoder} if decoder else {})
    return sum(map(torch.numel, model.parameters())) < sum(map(torch.numel, published.parameters()))


def _picture_and_time(
    models: dict[str, ShapeTranslator | Rule], trials: Sequence[Trial], path: Path
) -> dict[str, float]:
    """Draw each model's results, and give the median seconds that one took."""
    singles = [trial.only(n) for trial in trials for n in range(len(trial.contents))]
    rows = [("input", [trial.contents[0] for trial in singles], INPUT_COLOUR)]
    rows.append(("style example, for the methods that take one", [(t.styles or [])[0] for t in singles], INPUT_COLOUR))
    seconds = {}
    for name, model in models.items():
        results, times = [], [time.perf_counter()]
        for trial in singles:
            results += run_model(model, trial, translate_only=True).translated
            times.append(time.perf_counter())
        rows.append((name.removesuffix(_REDUCED), results, RESULT_COLOUR))
        seconds[name] = median(b - a for a, b in itertools.pairwise(times))
    with replacing(path) as scratch:
        render_rows(rows, size=128).save(scratch)
    return seconds


def _table(report: Report, runs: dict[str, Path], seconds: dict[str, float]) -> str:
    rows = []
    for name, directions in report.rows.items():
        checkpoint = read_checkpoint(runs[name]) if name in runs else {}
        spent = checkpoint.get("callbacks", {}).get("Timer", {}).get("time_elapsed", {}).get("train")
        costs = f"{spent / 60:.1f}" if spent else "", str(checkpoint.get("global_step", ""))
        each = f"{1000 * seconds[name]:.0f}" if name in seconds else ""
        rows.append([name, *(cell(directions["mean"], key) for key in _SCORES), *costs, each])
    headings = (COLUMNS[key][0] for key in _SCORES)
    return markdown_table(["method", *headings, "training, min", "steps", "a shape, ms"], rows)
