"""Training CPT, LOGAN and UNIST."""

import csv
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch
from latent_runs import SIZES, on_folders, tiny
from pytorch_lightning import Callback

import stylenet3d
from stylenet3d.datamodules import DynaDataModule
from stylenet3d.modules import losses
from stylenet3d.synthetic import chair


class Interrupt(Callback):
    """Ends the run after `epoch`."""

    epoch = 0

    def on_train_epoch_end(self, trainer, module):
        trainer.should_stop = trainer.current_epoch == Interrupt.epoch


def weights(run, part=""):
    return {k: v for k, v in torch.load(Path(run, "last.ckpt"))["state_dict"].items() if k.startswith(part)}


@pytest.mark.parametrize("method", ["cpt", "logan", "unist"])
def test_a_run_resumes_in_either_stage(run, chairs, method, monkeypatch):
    monkeypatch.setattr("stylenet3d.callbacks.Pictures._draw", lambda *_: None)
    arguments = [*on_folders(method, chairs, "chairs"), "--trainer.max_epochs=4"]
    assert run(*arguments, "--trainer.default_root_dir=whole").status == 0

    arguments.append("--trainer.default_root_dir=parts")
    Interrupt.epoch, interrupt = 0, f"--trainer.callbacks+={__name__}.Interrupt"
    run(*arguments, interrupt)
    early = stylenet3d.load("parts")
    assert early.reconstruct(chair(0, True), "armchair").diagonal > 0
    with pytest.raises(stylenet3d.InputError, match="resume"):
        early.transfer(chair(0, True), "straight")
    Interrupt.epoch = 2
    run(*arguments, interrupt, "--ckpt_path=parts")
    before = weights("parts")
    assert run(*arguments, "--ckpt_path=parts").status == 0

    torch.testing.assert_close(after := weights("parts"), weights("whole"), rtol=0, atol=0)
    changed = {name.split(".")[0] for name in after if not torch.equal(after[name], before[name])}
    assert changed == {"translators", "critics"} | ({"autoencoder"} if method == "cpt" else set())


def test_separate_training_freezes_the_autoencoder(run, chairs):
    arguments = [*on_folders("cpt", chairs), "--config=cpt_separate.yaml"]
    Interrupt.epoch = 0
    run(*arguments, "--trainer.default_root_dir=first", f"--trainer.callbacks+={__name__}.Interrupt")
    run(*arguments, "--trainer.default_root_dir=both")
    torch.testing.assert_close(weights("first", "autoencoder"), weights("both", "autoencoder"), rtol=0, atol=0)
    logged = {name for row in csv.DictReader(Path("both/metrics.csv").read_text().splitlines()) for name in row}
    assert {"train/characteristic", "train/centre"} <= logged and "train/round_trip" not in logged


def test_the_centre_and_cp_losses_vanish_for_the_mean_shift():
    model, codes = stylenet3d.CPTModule(**SIZES["cpt"], residual_translators=True), torch.randn(2, 5, 16)
    centres = (codes := codes + torch.tensor([0.0, 3.0])[:, None, None]).mean(1)
    unmoved = model._translator_terms(codes, centres)
    assert unmoved["characteristic"] > 1 and unmoved["centre"] > 1 and unmoved["feature"] == 0
    for translator, step in zip(model.translators.networks, centres - centres.flip(0), strict=True):
        for part, bias in zip(translator.network.parts, step.chunk(4), strict=True):
            part[-1].bias.data = bias
    shifted = model._translator_terms(codes, centres)
    assert max(shifted[name] for name in ("characteristic", "centre", "cycle")) < 1e-9 and shifted["feature"] > 1


def test_the_gradient_penalty_is_the_squared_excess_of_the_slope():
    real, fake = torch.randn(2, 2, 5, 4)
    assert losses.gradient_penalty(lambda x: x @ torch.tensor([3.0, 4, 0, 0]), real, fake) == pytest.approx(16)


@pytest.mark.parametrize("method", ["cpt", "logan", "unist"])
def test_both_stages_run_in_bfloat16(run, chairs, method):
    flags = ["--trainer.precision=bf16-mixed", "--trainer.default_root_dir=run"]
    assert run(*on_folders(method, chairs, "chairs"), *flags).status == 0
    assert stylenet3d.load("run").can_translate


@pytest.mark.parametrize(
    ("method", "flag", "cause"),
    [
        ("cpt", "--model.degrees=[2,2,2]", "generator_widths"),
        ("cpt", "--model.centres=[64,8,4,2]", "encoder_points"),
        ("cpt", "--model.autoencoder_share=1", "autoencoder_share"),
        ("logan", "--model.code_size=17", "code_size"),
        ("logan", "--data.points=16", "encoder_points"),
        ("unist", "--data.solids=false", "--data.solids true"),
        ("unist", "--data.distortion=0.1", "distortion"),
        ("unist", "--model.patch=32", "grid"),
    ],
)
def test_settings_that_cannot_work_are_refused(run, chairs, method, flag, cause):
    assert cause in run(*on_folders(method, chairs), flag).error


def write_dyna(path):
    """Two subjects, each with a sequence of ten frames and one of five, in which it grows."""
    body = chair(0, arms=True)
    with h5py.File(path, "w") as file:
        file["faces"] = body.faces.astype(np.uint32)
        for subject, width in (50009, 1), (50002, 2):
            for motion, frames in ("hips", 10), ("one_leg_jump", 5):
                sizes = 1 + np.arange(frames) / 10
                file[f"{subject}_{motion}"] = ((body.vertices * [width, 1, 1])[..., None] * sizes).astype(np.float32)
    return body


def test_dyna_is_read_and_the_ends_of_sequences_are_held_out(run):
    body = write_dyna("dyna_dataset_m.h5")
    data = DynaDataModule(Path(), validation_share=0.2)
    assert data.split()["fat"]["validation"] == ["50002_hips/8", "50002_hips/9", "50002_one_leg_jump/4"]
    np.testing.assert_allclose(data.sources[1].load("50002_hips/5").vertices, body.vertices * [3, 1.5, 1.5], rtol=1e-6)

    arguments = ["fit", "--config=bodies_cpt.yaml", *tiny("cpt"), "--trainer.default_root_dir=run"]
    assert "DYNA is needed" in run(*arguments).error
    assert "50002, 50009" in run(*arguments, "--data.root=.", "--data.subjects=[1,50002]").error
    assert run(*arguments, "--data.root=dyna_dataset_m.h5").status == 0
    assert stylenet3d.load("run").domains == ("fit", "fat") and torch.load("run/last.ckpt")["global_step"] == 4
