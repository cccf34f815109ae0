"""Coloured shapes in classes, for PSNet's classifier."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from stylenet3d import synthetic
from stylenet3d.datamodules.batches import CloudSet
from stylenet3d.datamodules.builtin import generated_sources
from stylenet3d.datamodules.cache import ShapeSource, folder_source
from stylenet3d.datamodules.pair import PairDataModule
from stylenet3d.datamodules.samplers import SurfaceSampler
from stylenet3d.errors import InputError


class ClassesDataModule(PairDataModule):
    """Each class is a domain, so a batch (classes, B, N, 6) has `batch_size` coloured clouds of every class.

    Args:
        root: A folder with a folder of shapes for each class; null is eight kinds of generated shapes.
        count: Generated shapes of each kind.
    """

    def __init__(self, root: Path | None = None, count: int = 250, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.root, self.count = root and Path(root).expanduser().absolute(), count

    @property
    def data_name(self) -> str:
        return self.root.name if self.root else "builtin-coloured"

    @property
    def origin(self) -> str:
        return str(self.root or "the built-in coloured shapes")

    @property
    def surface_sampler(self) -> SurfaceSampler:
        return replace(super().surface_sampler, extra="colours")

    def find_sources(self) -> list[ShapeSource]:
        if self.root is None:
            return generated_sources(synthetic.KINDS, self.count, lambda kind, n: synthetic.coloured(int(n), kind))
        folders = sorted(path for path in self.root.glob("[!.]*") if path.is_dir())
        if len(folders) < 2:
            raise InputError(f"{self.root}: needs a folder for each of two or more classes")
        return [folder_source(folder.name, folder) for folder in folders]

    def cloud_sets(self, part: str) -> list[CloudSet]:
        return [replace(shapes, channels=6) for shapes in super().cloud_sets(part)]
