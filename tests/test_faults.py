"""Runs that are stopped, killed, starved of disk or numerically lost."""

import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from conftest import TINY_EDIT
from pytorch_lightning import Callback

import stylenet3d


class Accident(Callback):
    """Lets two steps pass, which is one tiny epoch, and then makes trouble."""

    def __init__(self, kind: str):
        self.kind = kind

    def on_train_batch_start(self, trainer, module, batch, index):
        if trainer.global_step < 2:
            return
        if self.kind == "nan" and trainer.global_rank == trainer.world_size - 1:
            next(module.generator.decoder.parameters()).data.fill_(torch.nan)
        elif self.kind == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))
        elif self.kind == "crash":
            raise KeyboardInterrupt
        elif self.kind.startswith("SIG"):
            signal.raise_signal(signal.Signals[self.kind])


def accident(kind):
    return [f"--trainer.callbacks+={__name__}.Accident", f"--trainer.callbacks.kind={kind}"]


@pytest.fixture
def fit(fit_folders):
    return [*fit_folders, "--trainer.default_root_dir=run", "--trainer.max_epochs=3"]


def saved_step():
    stylenet3d.load("run")
    return torch.load("run/last.ckpt")["global_step"]


@pytest.mark.parametrize("method", ["3DSNet", "edit"])
def test_resuming_at_an_epochs_end_gives_the_same_weights(run, fit, method):
    if method == "edit":
        fit = ["fit", "--config=folders_edit.yaml", f"--config={TINY_EDIT}", *fit[5:], "--data.batches_per_epoch=2"]
    else:
        fit = [*fit, "--config=multimodal.yaml", "--model.dropout=0.3"]
    run(*fit, "--trainer.default_root_dir=whole")
    with pytest.raises(SystemExit):
        run(*fit, *accident("crash"))
    assert saved_step() == 2
    assert run(*fit, "--ckpt_path=run").status == 0
    whole, resumed = (dict(stylenet3d.load(x).named_parameters()) for x in ("whole", "run"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


@pytest.mark.parametrize("flag", ["--model.learning_rate=0.1", "--data.validation_share=0.4"])
def test_a_resume_refuses_settings_that_it_cannot_honour(run, fit, flag):
    run(*fit)
    cause = "model.learning_rate" if "model" in flag else "held out"
    assert cause in run(*fit, "--trainer.max_epochs=4", "--ckpt_path=run", flag).error and saved_step() == 6


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_saves_first(run, fit, name):
    with pytest.raises(SystemExit) as stop:
        run(*fit, *accident(name))
    assert stop.value.code == 128 + signal.Signals[name] and saved_step() == 3
    assert run(*fit, "--ckpt_path=run").status == 0 and saved_step() == 6


def test_a_loss_that_is_not_finite_ends_the_run_on_all_ranks(fit, test_environment):
    command = [sys.executable, "-m", "stylenet3d", *fit, *accident("nan"), "--trainer.devices=2"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=200, env=test_environment)
    assert ended.returncode and "the reconstruction loss stopped being finite" in ended.stderr and saved_step() == 2


def test_a_full_disk_keeps_the_last_checkpoint(run, fit):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        outcome = run(*fit, *accident("full disk"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "File too large" in outcome.error and saved_step() == 2 and not list(Path("run").rglob(".*"))


def test_the_checkpoint_opens_at_every_moment_and_after_a_kill(fit):
    endless = ["--trainer.max_epochs=100000", "--trainer.limit_val_batches=0", "--data.batches_per_epoch=1"]
    with subprocess.Popen([sys.executable, "-m", "stylenet3d", *fit, *endless]) as training:
        try:
            while not Path("run/last.ckpt").exists():
                assert training.poll() is None
                time.sleep(0.05)
            while saved_step() < 30:
                assert training.poll() is None
        finally:
            training.kill()
    assert saved_step() >= 30
