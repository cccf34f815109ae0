"""Training one run of a series, so that the series can be stopped and started again."""

import json
import subprocess
import sys
from pathlib import Path

from stylenet3d.errors import InputError
from stylenet3d.runs import LAST_CHECKPOINT

RECORD = "tables.json"


def train_once(run: Path, arguments: list[str]) -> None:
    """Train in a process of its own, which DDP can start again for each rank."""
    record, state = run / RECORD, {"arguments": arguments, "finished": False}
    started = (run / LAST_CHECKPOINT).exists()
    if started:
        state = json.loads(record.read_bytes()) if record.exists() else {}
        if state.get("arguments") != arguments:
            raise InputError(f"{run}: holds a run with other settings; choose another folder")
    if not state["finished"]:
        run.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(state))
        # A run goes on with the settings that it recorded, whatever its presets say now.
        settings = [f"--config={run / 'config.yaml'}", f"--ckpt_path={run}"] if started else arguments
        command = [sys.executable, "-m", "stylenet3d", "fit", *settings, f"--trainer.default_root_dir={run}"]
        if subprocess.run(command).returncode:
            raise InputError(f"{run}: training failed")
        record.write_text(json.dumps(state | {"finished": True}))
