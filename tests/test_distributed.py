"""Training on two CPU processes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from conftest import TINY_EDIT
from latent_runs import on_folders
from pytorch_lightning import Callback

from stylenet3d.networks.layers import BatchNorm
from stylenet3d.networks.pointnet import PointNet


class Witness(Callback):
    """Saves what its rank saw, drew, wrote and ended with."""

    def __init__(self):
        self.seen, self.renamed = {}, []
        sys.addaudithook(lambda event, arguments: event == "os.rename" and self.renamed.append(str(arguments[1])))

    def on_train_batch_start(self, trainer, module, batch, index):
        self.seen.setdefault("batch", batch)
        self.seen.setdefault("random", torch.get_rng_state())

    def on_fit_end(self, trainer, module):
        record = self.seen | {
            "state": {k: v for k, v in module.state_dict().items() if torch.is_tensor(v)},
            "renamed": self.renamed,
        }
        torch.save(record, f"rank_{trainer.global_rank}_of_{trainer.world_size}.pt")


@pytest.mark.parametrize("method", ["3DSNet", "edit"])
def test_two_ranks_train_one_model(fit_folders, test_environment, method):
    arguments = ["fit", "--config=chairs_atlasnet.yaml", "--config=my_data.yaml", "--config=multimodal.yaml"]
    arguments += fit_folders[3:]
    if method == "edit":
        arguments = ["fit", "--config=folders_edit.yaml", f"--config={TINY_EDIT}", *fit_folders[5:]]
    arguments += ["--trainer.max_epochs=2", "--data.batches_per_epoch=2", "--data.cache_dir=cache"]
    arguments += [f"--trainer.callbacks+={__name__}.Witness"]
    for devices in 2, 1:
        command = [sys.executable, "-m", "stylenet3d", *arguments, f"--trainer.devices={devices}"]
        subprocess.run(command, check=True, timeout=300, env=test_environment)
    first, second, alone = map(torch.load, ["rank_0_of_2.pt", "rank_1_of_2.pt", "rank_0_of_1.pt"])

    torch.testing.assert_close(first["state"], second["state"], rtol=0, atol=0)
    assert torch.equal(first["batch"], alone["batch"][:, 0::2]) and torch.equal(
        second["batch"], alone["batch"][:, 1::2]
    )
    assert not torch.equal(first["random"], second["random"])
    written = [
        [name for name in rank["renamed"] if name.endswith((".npy", ".png", "t.ckpt"))] for rank in (first, second)
    ]
    assert sum(name.endswith(".npy") for name in written[0]) == 2 and written[1] == []
    two, one = sorted(Path("lightning_logs").iterdir())
    assert {path.name for path in two.iterdir()} == {path.name for path in one.iterdir()}
    assert torch.load(two / "last.ckpt")["global_step"] == torch.load(one / "last.ckpt")["global_step"] == 4
    assert json.loads((two / "split.json").read_text()) == json.loads((one / "split.json").read_text())


@pytest.mark.parametrize("method", ["cpt", "logan"])
def test_two_ranks_stay_one_model_through_both_stages(chairs, test_environment, method):
    flags = [f"--trainer.callbacks+={__name__}.Witness", "--trainer.devices=2", "--trainer.default_root_dir=run"]
    command = [sys.executable, "-m", "stylenet3d", *on_folders(method, chairs, "chairs"), *flags]
    subprocess.run(command, check=True, timeout=300, env=test_environment)
    first, second = map(torch.load, ["rank_0_of_2.pt", "rank_1_of_2.pt"])
    torch.testing.assert_close(first["state"], second["state"], rtol=0, atol=0)
    assert not torch.equal(first["batch"], second["batch"])
    assert first["state"]["has_translated"] and torch.load("run/last.ckpt")["global_step"] == 4


def normalised_pass(share):
    """Outputs, gradients and running statistics of networks with batch norm, on a share of one fixed batch."""
    torch.manual_seed(0)
    clouds, weights = torch.randn(8, 30, 3)[share], torch.randn(8, 16)[share]
    network = torch.nn.Sequential(BatchNorm(30, affine=False), PointNet(16, hidden=8))
    codes = network(clouds)
    (codes * weights).mean().backward()
    statistics = [buffer for name, buffer in network.named_buffers() if "running" in name]
    return codes.detach(), [parameter.grad for parameter in network.parameters()], statistics


def check_batch_statistics(rank, whole):
    codes, gradients, statistics = normalised_pass(slice(rank, None, 2))
    for gradient in gradients:  # as DDP does
        torch.distributed.all_reduce(gradient.div_(2))
    expected = whole[0][rank::2], *whole[1:]
    torch.testing.assert_close((codes, gradients, statistics), expected, atol=1e-4, rtol=1e-3)


def test_two_ranks_compute_what_one_would(on_two_ranks):
    on_two_ranks(check_batch_statistics, normalised_pass(slice(None)))
