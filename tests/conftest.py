import os
from pathlib import Path
from typing import NamedTuple

import pytest
import torch

from stylenet3d.cli import main
from stylenet3d.synthetic import DOMAINS, chair

TINY, TINY_EDIT = (Path(__file__).with_name(name) for name in ("tiny.yaml", "tiny_edit.yaml"))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def error(self):
        """The one line that a failed command printed."""
        assert self.status == 1
        (line,) = self.err.splitlines()
        return line


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["STYLENET3D_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    for name in "SHAPENET_ROOT", "SMAL_ROOT":
        os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def _own_folder_and_seed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


@pytest.fixture
def run(capsys):
    """Run a command line in this process."""

    def run(*arguments):
        return Outcome(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def chairs(tmp_path_factory):
    """A folder with five chairs in armchair/ and seven in straight/."""
    root = tmp_path_factory.mktemp("chairs")
    for domain, count in zip(DOMAINS, (5, 7), strict=True):
        for number in range(count):
            chair(number, domain == "armchair", domain).save(root / domain / f"{number}.obj")
    return root


@pytest.fixture(scope="session")
def fit_folders(chairs):
    """The arguments of a tiny run on `chairs`."""
    data = ["--data.a", str(chairs / "armchair"), "--data.b", str(chairs / "straight")]
    return ["fit", "--config", "folders.yaml", "--config", str(TINY), *data]


@pytest.fixture(scope="session")
def trained(tmp_path_factory, fit_folders, _own_cache):
    """The folder of a finished tiny run."""
    folder = tmp_path_factory.mktemp("runs") / "run"
    assert main([*fit_folders, "--trainer.default_root_dir", str(folder), "--trainer.max_epochs", "3"]) == 0
    return folder


@pytest.fixture(scope="session")
def multimodal(trained, fit_folders):
    """The folder of a tiny run of 3DSNet-M."""
    folder = trained.with_name("multimodal")
    assert main([*fit_folders, "--config", "multimodal.yaml", "--trainer.default_root_dir", str(folder)]) == 0
    return folder


@pytest.fixture
def test_environment():
    """For processes that import a test module's callbacks, and share the cores."""
    return os.environ | {"PYTHONPATH": str(Path(__file__).parent), "OMP_NUM_THREADS": "1"}


@pytest.fixture
def on_two_ranks(tmp_path):
    """Call `check(rank, *arguments)` in two processes that form a group."""
    return lambda check, *arguments: torch.multiprocessing.spawn(_as_rank, (tmp_path, check, arguments), nprocs=2)


def _as_rank(rank, folder, check, arguments):
    torch.distributed.init_process_group("gloo", (folder / "rendezvous").as_uri(), rank=rank, world_size=2)
    check(rank, *arguments)
    torch.distributed.destroy_process_group()
