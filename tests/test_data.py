"""The data modules and the built-in chairs."""

import csv
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh
from shapenet_fixture import POINT_CLOUDS, write_shapenet

from stylenet3d import InputError, Shape, read_shape
from stylenet3d.datamodules import FolderPairDataModule, ShapeNetPairDataModule
from stylenet3d.synthetic import chair


def first_batch(data):
    return next(iter(data.train_dataloader()))


def test_batches_hold_both_domains_in_the_unit_ball(chairs):
    data = FolderPairDataModule(chairs / "armchair", chairs / "straight", batch_size=2, points=2000, distortion=0.2)
    batches = list(data.train_dataloader())
    assert data.domains == ("armchair", "straight") and [batch.shape for batch in batches] == [(2, 2, 2000, 3)] * 3
    radii = torch.stack(batches).norm(dim=-1).amax(-1)
    torch.testing.assert_close(radii, torch.ones_like(radii))


def test_held_out_shapes_never_train():
    for domain in "ab":
        for number in range(10):  # each is known by its height
            Shape([[-1, 0, 0], [1, 0, 0], [0, (number + 1) / 10, 0]]).save(f"{domain}/{number}.npy")
    data = FolderPairDataModule("a", "b", batch_size=4, points=50, batches_per_epoch=10, validation_share=0.3)
    clouds = torch.cat(list(data.train_dataloader()), dim=1)
    for domain, seen in zip("ab", clouds, strict=True):
        numbers = (20 * seen[..., 1].amax(1) / seen[..., 0].amax(1)).round().int() - 1
        assert {f"{number}.npy" for number in numbers.tolist()} == set(data.split()[domain]["train"])
        assert len(data.split()[domain]["validation"]) == 3
    assert FolderPairDataModule("a", "b", validation_share=0.3, seed=1).split() != data.split()


def test_the_cache_is_reused_until_a_file_changes(chairs):
    shutil.copytree(chairs, "data")

    def batch():
        return first_batch(FolderPairDataModule("data/armchair", "data/straight", cache_dir=Path("cache")))

    before, stamps = batch(), {path: path.stat().st_mtime_ns for path in Path("cache").iterdir()}
    assert torch.equal(batch(), before)
    assert stamps == {path: path.stat().st_mtime_ns for path in Path("cache").iterdir()}
    for path in Path("data/straight").iterdir():
        chair(99, arms=False).save(path)
    assert torch.equal(batch()[0], before[0]) and not torch.equal(batch()[1], before[1])


def test_nested_folders_are_refused(chairs):
    with pytest.raises(InputError, match="overlap"):
        FolderPairDataModule(chairs, chairs / "straight")


@pytest.mark.parametrize(
    "layout",
    [
        POINT_CLOUDS,
        "{}/{}/model.obj",
        "{}/{}/models/model_normalized.obj",
    ],
)
def test_shapenet_layouts(layout, monkeypatch):
    write_shapenet(Path("root"), layout)
    monkeypatch.setenv("SHAPENET_ROOT", "root")

    data = ShapeNetPairDataModule(categories=("armchair", "side chair"), validation_share=0.2, batch_size=2, points=9)

    assert data.split()["armchair"] == {"train": ["m2", "m4", "m6", "m8"], "validation": ["m10"]}
    assert "5 of 6 and 5 of 5" in data.origin and "builtin" not in data.data_name
    assert first_batch(data).shape == (2, 2, 9, 3)


@pytest.mark.skipif("SHAPENET_METADATA" not in os.environ, reason="needs a folder with ShapeNet's two metadata files")
def test_the_real_metadata_gives_the_published_domains():
    shutil.copytree(os.environ["SHAPENET_METADATA"], "root", copy_function=shutil.copyfile)
    Path("root").chmod(0o755)
    chair(0, arms=True).save("stand_in.npy")
    for row in csv.DictReader(Path("root/all.csv").read_text().splitlines()):
        if row["synsetId"] in ("03001627", "02691156"):
            path = Path("root", POINT_CLOUDS.format(row["synsetId"], row["modelId"]))
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.symlink_to(Path("stand_in.npy").absolute())
    for categories, counts in (("armchair", "straight chair"), [993, 1550]), (("jet", "03335030"), [675, 597]):
        data = ShapeNetPairDataModule(Path("root"), categories, validation_share=0.2, batch_size=2, points=9)
        assert [len(source.labels) for source in data.sources] == counts
        assert [len(parts["train"]) for parts in data.split().values()] == [round(0.8 * count) for count in counts]
    assert first_batch(data).shape == (2, 2, 9, 3)


def test_a_missing_shapenet_root_is_an_error(run, monkeypatch):
    assert "gone: no such folder" in run("fit", "--config", "chairs_atlasnet.yaml", "--data.root", "gone").error
    monkeypatch.setenv("SHAPENET_ROOT", "gone")
    with pytest.raises(InputError, match="SHAPENET_ROOT"):
        ShapeNetPairDataModule()


@pytest.mark.parametrize("number", range(40))
def test_a_builtin_chair_is_closed_and_differs_from_its_twin_by_arms(number):
    plain, armed = chair(number, arms=False), chair(number, arms=True)
    mesh = trimesh.Trimesh(armed.vertices, armed.faces, process=False)
    assert mesh.is_volume and abs(mesh.bounds[0, 1]) < 0.02
    body, arms = np.split(armed.vertices, [len(plain.vertices)])
    assert np.array_equal(body, plain.vertices) and np.abs(arms[:, 0]).min() > 0.1


def test_the_chairs_command_writes_twins(run):
    assert run("chairs", "--out", "twins", "--count", 2).status == 0
    plain, armed = (read_shape(f"twins/{domain}/chair_001.obj") for domain in ("straight", "armchair"))
    assert np.array_equal(armed.vertices[: len(plain.vertices)], plain.vertices)
    assert "--overwrite" in run("chairs", "--out", "twins").error
