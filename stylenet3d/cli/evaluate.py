"""`evaluate`."""

from pathlib import Path
from typing import Any

from stylenet3d.cli.outputs import check_outputs
from stylenet3d.errors import InputError
from stylenet3d.evaluation.comparison import evaluate_checkpoints, evaluate_files
from stylenet3d.files import first_free, replacing
from stylenet3d.metrics import Backbone

_FOR_CHECKPOINTS = {"test", "samples", "noise", "device"}
_FOR_FILES = {"content", "results", "styles", "twins", "reconstructions"}


def evaluate(ckpt: list[Path] | None, backbone: Path | None, out: Path | None, overwrite: bool, **options: Any) -> None:
    """Print the table of checkpoints, or of another program's files, and write it as JSON."""
    given = {name: value for name, value in options.items() if value is not None}
    if not ckpt and not {"content", "results"} <= given.keys():
        raise InputError("evaluate needs --ckpt, or both --content and --results")
    if unused := sorted(given.keys() & (_FOR_FILES if ckpt else _FOR_CHECKPOINTS)):
        raise InputError(f"--{unused[0]} does not go with {'--ckpt' if ckpt else '--results'}")
    if out is not None:
        out = out if out.suffix and not out.is_dir() else out / "evaluation.json"
        check_outputs([out], ckpt or [], overwrite)
    given["backbone"] = backbone and Backbone(backbone)

    report = evaluate_checkpoints({str(path): path for path in ckpt}, **given) if ckpt else evaluate_files(**given)
    print(report.to_markdown())
    out = out or first_free(Path("evaluation.json"))
    with replacing(out) as scratch:
        scratch.write_text(report.to_json())
    print(f"Wrote {out}")
