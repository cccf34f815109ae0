"""Running a model through a trial, and measuring what it made."""

from contextlib import nullcontext
from dataclasses import dataclass
from itertools import batched

import numpy as np
import torch

from stylenet3d import metrics, ops
from stylenet3d.evaluation.judge import Judge
from stylenet3d.evaluation.rules import Rule
from stylenet3d.evaluation.trials import INPUT_SEED, OUTPUT_SEED, PAPERS_POINTS, TWIN_SEED, Trial, as_clouds, closeness
from stylenet3d.geometry import Shape
from stylenet3d.geometry.shape import MESH_POINTS
from stylenet3d.modules import ShapeTranslator

Scores = dict[str, float]
_BATCH = 16  # shapes whose variants go to the backbone together


@dataclass
class Outputs:
    """A shape for each of a trial's contents, in that content's normalised coordinates."""

    translated: list[Shape]
    reconstructed: list[Shape] | None = None
    cycled: list[Shape] | None = None


def run_model(model: ShapeTranslator | Rule, trial: Trial, translate_only: bool = False) -> Outputs:
    """Translate each content in the style of its example. The way back is in the content's own style."""

    def transfer(contents: list[Shape], to: str, styles: list[Shape]) -> list[Shape]:
        pairs = zip(contents, styles, strict=True)
        takes_style = isinstance(model, Rule) or model.takes_style
        return [model.transfer(x, to, style if takes_style else None) for x, style in pairs]

    with nullcontext() if isinstance(model, Rule) else model.scoring():
        translated = transfer(trial.contents, trial.target, trial.styles or trial.contents)
        if translate_only:
            return Outputs(translated)
        reconstructed = [model.reconstruct(x, trial.source) for x in trial.contents]
        return Outputs(translated, reconstructed, transfer(translated, trial.source, trial.contents))


def measure(trial: Trial, outputs: Outputs, backbone: metrics.Backbone, judge: Judge | None) -> Scores:
    """Every score that the trial and the outputs allow, as means over shapes. docs/metrics.md defines them."""
    inputs, results = trial.content_clouds, as_clouds(outputs.translated, OUTPUT_SEED)
    unchanged = as_clouds(trial.contents, OUTPUT_SEED)
    reconstructed = as_clouds(outputs.reconstructed, OUTPUT_SEED) if outputs.reconstructed else unchanged
    values = dict(zip(("chamfer", "kept"), closeness(outputs.translated, trial.contents, INPUT_SEED), strict=True))
    values["lpips"] = metrics.lpips_3d(results, inputs, backbone)
    for name, shapes in ("reconstruction", outputs.reconstructed), ("cycle", outputs.cycled):
        if shapes:
            values[name] = closeness(shapes, trial.contents, INPUT_SEED)[0]
    if trial.styles:
        styles = as_clouds(trial.styles, INPUT_SEED)
        values |= metrics.style_transfer_score(inputs, styles, reconstructed, results, backbone)._asdict()
    if trial.twins:
        made, undone = (closeness(shapes, trial.twins, TWIN_SEED)[0] for shapes in (outputs.translated, trial.contents))
        values["twin_error"] = made / undone.mean()
    scores = {name: value.mean().item() for name, value in values.items()}

    if judge is not None:
        scores["arrived"], scores["copied"] = judge.verdicts(results, trial.target)
        if trial.styles:
            # Each factor is zero for one of the trivial models.
            kept_by_example = closeness(trial.styles, trial.contents, INPUT_SEED)[1].mean().item()
            arrival = _gain(scores["arrived"], judge.verdicts(unchanged, trial.target)[0])
            scores["score"] = arrival * _gain(scores["kept"], kept_by_example) * (1 - scores["copied"])
    return scores


def measure_as_papers(trial: Trial, outputs: Outputs) -> Scores:
    """The cycle's error and the paired test, as CPT's paper has them: 2,048 points, and a box diagonal of 1."""
    scores = {}
    tests = ("cycle", outputs.cycled, trial.contents), ("paired", outputs.translated, trial.twins)
    for name, made, right in ((name, made, right) for name, made, right in tests if made and right):
        pair = as_clouds(made, OUTPUT_SEED), as_clouds(right, TWIN_SEED)
        x, y = (ops.in_unit_box(clouds[:, :PAPERS_POINTS], like=trial.content_clouds) for clouds in pair)
        scores[f"{name}_cd"] = ops.chamfer_distance(x, y).mean().item()
        scores[f"{name}_emd"] = ops.papers_emd(x, y).mean().item()
        if name == "paired":
            scores["paired_one_sided"] = ops.nearest_squared_distances(x, y).sqrt().mean().item()
    return scores


def measure_diversity(
    model: ShapeTranslator, trial: Trial, backbone: metrics.Backbone, samples: int, noise: float
) -> Scores:
    """Diversity under noise on the example's style code and, if the model has one, under its prior."""
    if model.deforms or not model.takes_style:
        return {}

    def clouds_of_variants(position: int, noise: float | None) -> list[np.ndarray]:
        style = trial.styles[position] if trial.styles and noise is not None else None
        variants = model.sample(trial.contents[position], trial.target, samples, position, noise, style)
        # The same spots of the same faces, where variants share those, so that only the style differs.
        is_alike = all(np.array_equal(variant.corners, variants[0].corners) for variant in variants)
        return [variant.sample(MESH_POINTS, like=variants[0] if is_alike else None) for variant in variants]

    def mean_diversity(noise: float | None) -> float:
        metric = metrics.Diversity(backbone)
        for batch in batched(range(len(trial.contents)), _BATCH, strict=False):
            metric.update(torch.from_numpy(np.array([clouds_of_variants(n, noise) for n in batch], np.float32)))
        return metric.compute().item()

    with model.scoring():
        scores = {"noise_diversity": mean_diversity(noise)}
        if model.has_style_prior:
            scores["diversity"] = mean_diversity(None)
    return scores


def _gain(value: float, baseline: float) -> float:
    """How much of the way from `baseline` to 1 `value` has come."""
    return max(0.0, value - baseline) / max(1 - baseline, 1e-9)
