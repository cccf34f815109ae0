"""`tables`: train every model of the 3DSNet paper's tables, score them, and set them beside the published figures."""

from pathlib import Path
from typing import Any

from stylenet3d.cli.series import train_once
from stylenet3d.evaluation.comparison import evaluate_checkpoints
from stylenet3d.evaluation.paper import NOISE, VARIANTS, paper_table
from stylenet3d.files import replacing
from stylenet3d.metrics import Backbone


def tables(
    out: Path,
    pairs: list[str],
    decoders: list[str],
    variants: list[str],
    fit_arguments: list[str],
    backbone: Path | None,
    **scoring: Any,
) -> None:
    """Write `tables.md`, and a JSON file for each preset. Finished runs are kept, and interrupted ones resume."""
    scoring = {name: value for name, value in scoring.items() if value is not None}
    scoring["backbone"] = backbone and Backbone(backbone)
    sections = []
    for pair, decoder in ((pair, decoder) for pair in pairs for decoder in decoders):
        preset, runs = f"{pair}_{decoder}", {}
        for variant in variants:
            name, overlay = VARIANTS[variant]
            runs[name] = out / f"{preset}_{variant}"
            # The variant comes last, so that an overlay among the user's arguments cannot undo it.
            train_once(
                runs[name], [f"--config={preset}.yaml", *fit_arguments, *[f"--config={overlay}"] * bool(overlay)]
            )
        report = evaluate_checkpoints(runs, noise=NOISE[decoder], **scoring)
        with replacing(out / f"{preset}.json") as scratch:
            scratch.write_text(report.to_json())
        sections.append(f"## {preset}\n\n{paper_table(preset, report)}\n")
    with replacing(out / "tables.md") as scratch:
        scratch.write_text("\n".join(sections), "utf-8")
    print("\n".join([*sections, f"Wrote {out / 'tables.md'}"]))
