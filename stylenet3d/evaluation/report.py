"""Scores as a table and as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from stylenet3d.evaluation.scores import Scores

# key: (heading, multiplier)
COLUMNS = {
    "score": ("score", 1),
    "arrived": ("arrived", 1),
    "kept": ("kept", 1),
    "copied": ("copied", 1),
    "sts": ("STS", 100),
    "delta_source": ("ds", 100),
    "delta_target": ("dt", 100),
    "lpips": ("LPIPS", 100),
    "chamfer": ("CD", 1000),
    "reconstruction": ("recon", 1000),
    "cycle": ("cycle", 1000),
    "twin_error": ("twin error", 1),
    "noise_diversity": ("noise div", 1000),
    "diversity": ("prior div", 1000),
}
PAPERS_COLUMNS = {
    "cycle_cd": ("cycle CD", 1000),
    "cycle_emd": ("cycle EMD", 100),
    "paired_cd": ("paired CD", 1000),
    "paired_emd": ("paired EMD", 100),
    "paired_one_sided": ("one-sided", 1),
}
_PAPERS_CAPTION = (
    "As in CPT's paper: 2,048 points at a box diagonal of 1. CD is x 1000. EMD is the papers' approximation, x 100."
)


@dataclass
class Report:
    """The scores of several models on the same shapes.

    Attributes:
        data: What was scored.
        backbone: The name of the backbone behind every perceptual score.
        settings: Anything else that the figures depend on.
        rows: For each model, its scores in each direction and their "mean". They have no multipliers.
    """

    data: str
    backbone: str
    settings: dict[str, Any]
    rows: dict[str, dict[str, Scores]] = field(default_factory=dict)

    def add(self, model: str, directions: dict[str, Scores]) -> None:
        """Add a row."""
        scores = list(directions.values())
        self.rows[model] = {"mean": {key: fmean(each[key] for each in scores) for key in scores[0]}, **directions}

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1)

    def to_markdown(self) -> str:
        """The means, with a caption that states their conventions, and any figures in the papers' own."""
        tables = f"{_table({model: row['mean'] for model, row in self.rows.items()}, COLUMNS)}\n\n{self.caption}"
        directions = {
            f"{model}: {direction}": scores
            for model, row in self.rows.items()
            for direction, scores in row.items()
            if direction != "mean" and scores.keys() & PAPERS_COLUMNS
        }
        return f"{tables}\n\n{_table(directions, PAPERS_COLUMNS)}\n\n{_PAPERS_CAPTION}" if directions else tables

    @property
    def caption(self) -> str:
        settings = "".join(f" {name.capitalize()}: {value}." for name, value in self.settings.items())
        return (
            f"Data: {self.data}. Backbone: {self.backbone}.{settings}\n"
            "Means over directions. STS, its parts ds and dt, and LPIPS are x 100; Chamfer and diversity are x 1000."
        )


def cell(scores: Scores, key: str) -> str:
    """One score as tables show it, or nothing if it was not measured."""
    decimals = 4 if key == "paired_one_sided" else 2
    return f"{scores[key] * (COLUMNS | PAPERS_COLUMNS)[key][1]:z.{decimals}f}" if key in scores else ""


def _table(rows: dict[str, Scores], columns: dict[str, tuple[str, int]]) -> str:
    keys = [key for key in columns if any(key in scores for scores in rows.values())]
    cells = [[name, *(cell(scores, key) for key in keys)] for name, scores in rows.items()]
    return markdown_table(["model", *(columns[key][0] for key in keys)], cells)


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A table that also lines up as plain text. The first column is names, and the others are figures."""
    cells = [[text.replace("|", r"\|") for text in row] for row in (headings, *rows)]
    first, *widths = (max(3, *map(len, column)) for column in zip(*cells, strict=True))
    cells.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
    return "\n".join(
        f"| {' | '.join([name.ljust(first), *map(str.rjust, rest, widths, strict=True)])} |" for name, *rest in cells
    )
