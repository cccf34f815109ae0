"""Every preset and overlay, shrunk, for two steps through the command line."""

from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import TINY
from latent_runs import tiny
from shapenet_fixture import write_shapenet
from smal_fixture import write_smal

import stylenet3d
from stylenet3d import configs
from stylenet3d.synthetic import chair

# (configs, the data that they need, the start of the data's name)
STACKS = [
    ("quickstart", None, "builtin-chairs"),
    ("quickstart my_data multimodal", "folders", "armchair-straight"),
    ("folders large adanorm", "folders", "armchair-straight"),
    ("chairs_atlasnet", None, "builtin-chairs"),
    ("chairs_meshflow cpu no_cycle", "shapenet", "shapenet-armchair-straight"),
    ("chairs_meshflow my_data cpu multimodal", "folders", "armchair-straight"),
    ("chairs_atlasnet cpu my_data adanorm", "folders", "armchair-straight"),
    ("planes_atlasnet", "shapenet", "shapenet-jet-fighter"),
    ("planes_meshflow", "shapenet", "shapenet-jet-fighter"),
    ("animals_atlasnet", "smal", "smal-hippos-horses"),
    ("animals_meshflow", "smal", "smal-hippos-horses"),
    ("lpips_backbone", "fewer", "builtin-assorted"),
    ("lpips_backbone shapenet", "shapenet", "shapenet-chair-airplane"),
]
# (configs, the second domain)
LATENT_STACKS = [
    ("chair_table_cpt cpt_model_a cpt_no_centre", "table"),
    ("chair_sofa_cpt cpt_model_b cpt_no_cp", "sofa"),
    ("chair_cabinet_cpt cpt_doubled_cycle", "cabinet"),
    ("chair_table_logan", "table"),
    ("chair_table_unist", "table"),
]
TRIED_ELSEWHERE = ["wandb", "folders_edit", "psnet", "psnet_small", "bodies_cpt", "cpt_separate"]
TRIED_ELSEWHERE += [f"{data}_{method}" for data in ("folders", "chairs") for method in ("cpt", "logan", "unist")]


def test_every_config_is_tried():
    tried = [name for stack, *_ in STACKS + LATENT_STACKS for name in stack.split()] + TRIED_ELSEWHERE
    assert {f"{name}.yaml" for name in tried} == set(configs.names())


@pytest.fixture(scope="module")
def shapenet(tmp_path_factory):
    return write_shapenet(tmp_path_factory.mktemp("shapenet"))


@pytest.mark.parametrize(("stack", "other"), LATENT_STACKS)
def test_latent_presets_train_and_translate(run, shapenet, stack, other):
    files, method = [f"--config={name}.yaml" for name in stack.split()], stack.split()[0].split("_")[-1]
    flags = ["--model.autoencoder_share=0.5", "--trainer.max_epochs=1", "--trainer.default_root_dir=run"]
    assert run("fit", *files, *tiny(method), *flags, "--data.root", shapenet).status == 0
    model = stylenet3d.load("run")
    assert model.domains == ("chair", other) and model.transfer(chair(0, arms=True), other).diagonal > 0


@pytest.mark.parametrize(("stack", "data", "data_name"), STACKS)
def test_presets_train_and_restyle(run, chairs, shapenet, stack, data, data_name):
    write_smal(Path("smal"))
    flags = {
        None: ["--scored_shapes", 0],
        "folders": ["--data.a", chairs / "armchair", "--data.b", chairs / "straight"],
        "shapenet": ["--data.root", shapenet],
        "smal": ["--data.root", "smal", "--data.count", 8],
        "fewer": ["--data.count", 20],
    }[data]
    files = [f"--config={name}.yaml" for name in stack.split()]
    outcome = run("fit", *files, "--config", TINY, *flags, "--data.batch_size", 2)
    assert outcome.status == 0 and ("built-in" in outcome.out) == ("builtin" in data_name)

    (folder,) = Path("lightning_logs").iterdir()
    model = stylenet3d.load(folder)
    assert data_name in folder.name and model.data_name.startswith(data_name)
    assert torch.load(folder / "last.ckpt")["global_step"] == 2
    result = model.transfer(chairs / "straight/0.obj", to=model.domains[0])
    assert np.isfinite(result.vertices).all() and result.face_areas.sum() > 0
