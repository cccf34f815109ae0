"""The folder of a training run."""

import itertools
import json
import re
from pathlib import Path

from stylenet3d.errors import InputError
from stylenet3d.files import first_free

LAST_CHECKPOINT = "last.ckpt"
LOGS = Path("lightning_logs")
SHIPPED = {"chairs": Path(__file__).with_name("models") / "chairs.ckpt"}
SHIPPED_PSNET = SHIPPED["chairs"].with_name("psnet.ckpt")


def find_checkpoint(checkpoint_or_run: Path) -> Path:
    """The file itself, a run folder's last checkpoint or, failing both, the shipped model of that name."""
    path = checkpoint_or_run.expanduser()
    path = path / LAST_CHECKPOINT if path.is_dir() else path
    path = path if path.is_file() else SHIPPED.get(str(checkpoint_or_run), path)
    if not path.is_file():
        raise InputError(f"{path}: no such checkpoint")
    return path


def recorded_split(run: Path) -> dict[str, dict[str, list[str]]] | None:
    """The labels of each domain's "train" and "validation" shapes, if `run` is a run's folder."""
    return json.loads(path.read_bytes())["domains"] if (path := run / "split.json").is_file() else None


def new_run_folder(name: str) -> Path:
    """Create `lightning_logs/NAME_N` with the first free N. Creating it is the claim, so parallel runs never meet."""
    name = re.sub(r"[^\w-]+", "_", name)[:100]
    for number in itertools.count():
        try:
            (folder := LOGS / f"{name}_{number}").mkdir(parents=True)
        except FileExistsError:
            continue
        return folder
    raise AssertionError


def reuse_run_folder(folder: Path, resumed: Path | None) -> Path:
    """Take the folder that the user named, unless it holds a run other than the one being `resumed`."""
    last, metrics = folder / LAST_CHECKPOINT, folder / "metrics.csv"
    if last.exists() and not (resumed and resumed.samefile(last)):
        raise InputError(f"{folder}: holds an earlier run; name another folder, or resume it with --ckpt_path {last}")
    folder.mkdir(parents=True, exist_ok=True)
    if metrics.exists():  # Lightning's CSV logger would delete it
        metrics.rename(first_free(metrics))
    return folder
