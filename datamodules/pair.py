"""What all data modules share: caching, the validation split and batching."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from pytorch_lightning import LightningDataModule, Trainer

from stylenet3d.datamodules.batches import CloudSet, SolidSet, TrainingBatches, ValidationBatches
from stylenet3d.datamodules.cache import ShapeSource, cached_samples
from stylenet3d.datamodules.samplers import Sampler, SolidSampler, SurfaceSampler
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape


class PairDataModule(LightningDataModule, ABC):
    """Two unpaired domains of shapes. A subclass says where the shapes come from.

    Args:
        batch_size: Shapes of each domain in a batch, over all devices.
        points: Points in each training cloud.
        batches_per_epoch: The length of an epoch; null is one pass over the larger domain.
        distortion: Strength of the random changes of proportion in training. Use 0 if the domains differ in
            proportions alone.
        pieces: Give each training point a fourth value, the number of its mesh's connected piece. `EditModule` uses it.
        solids: Give batches of voxels and labelled points, in place of clouds. `UNISTModule` needs it.
        validation_share: The share of each domain that is held out.
        seed: Seed of the split and of the batches.
        cache_dir: Where sampled shapes are kept; null is $STYLENET3D_CACHE, or else the user's cache folder.
    """

    def __init__(
        self,
        batch_size: int = 16,
        points: int = 2500,
        batches_per_epoch: int | None = None,
        distortion: float = 0.0,
        pieces: bool = False,
        validation_share: float = 0.05,
        seed: int = 0,
        cache_dir: Path | None = None,
        solids: bool = False,
    ) -> None:
        super().__init__()
        if batch_size < 2:
            raise InputError(f"data.batch_size is {batch_size}, and batch norm needs at least 2")
        if not 0 <= validation_share < 1:
            raise InputError(f"data.validation_share is {validation_share}, and must be from 0 to below 1")
        if not 0 <= distortion <= 0.5:
            raise InputError(f"data.distortion is {distortion}, and must be from 0 to 0.5, past which shapes fold")
        if solids and distortion:
            raise InputError("data.distortion stretches clouds, and must be 0 with data.solids")
        self.solids = solids
        self.batch_size, self.points, self.batches_per_epoch = batch_size, points, batches_per_epoch
        self.distortion, self.pieces, self.validation_share = distortion, pieces, validation_share
        self.seed, self.cache_dir = seed, cache_dir and Path(cache_dir).expanduser()

    @abstractmethod
    def find_sources(self) -> list[ShapeSource]:
        """The two domains."""

    @cached_property
    def sources(self) -> list[ShapeSource]:
        return self.find_sources()

    @property
    def domains(self) -> tuple[str, ...]:
        """The two domains' names."""
        return tuple(source.domain for source in self.sources)

    @property
    def data_name(self) -> str:
        """What runs and tables call this data."""
        return "-".join(self.domains)

    @property
    @abstractmethod
    def origin(self) -> str:
        """Where the shapes come from, in words."""

    def rows(self, domain: int) -> dict[str, np.ndarray]:
        """Positions of the domain's "train" and "validation" shapes. Each gets one at least, if there are two."""
        count = len(self.sources[domain].labels)
        held_out = min(max(round(self.validation_share * count), int(self.validation_share > 0)), count - 1)
        order = self.holding_out_order(domain)
        return {"train": np.sort(order[held_out:]), "validation": np.sort(order[:held_out])}

    def holding_out_order(self, domain: int) -> np.ndarray:
        """Positions of all the domain's shapes, of which the first are held out."""
        return np.random.default_rng([self.seed, domain]).permutation(len(self.sources[domain].labels))

    def split(self) -> dict[str, dict[str, list[str]]]:
        """The labels of each domain's "train" and "validation" shapes."""
        return {
            source.domain: {part: [source.labels[row] for row in rows] for part, rows in self.rows(domain).items()}
            for domain, source in enumerate(self.sources)
        }

    def training_shapes(self, domain: int) -> Iterator[Shape]:
        """A domain's training shapes in their own coordinates, each read when it is asked for."""
        source = self.sources[domain]
        return (source.load(source.labels[row]) for row in self.rows(domain)["train"])

    def examples(self, domain: int, count: int) -> list[Shape]:
        """`count` normalised shapes of a domain, for pictures: held-out ones first."""
        source, rows = self.sources[domain], self.rows(domain)
        chosen = np.resize(np.concatenate([rows["validation"], rows["train"]]), count)
        return [source.load(source.labels[row]).normalised() for row in chosen]

    def prepare_data(self) -> None:
        self._clouds(self.sources)
        self._batch_sets("train")

    def train_dataloader(self) -> TrainingBatches:
        return TrainingBatches(
            self._batch_sets("train"),
            self.batch_size,
            self.points,
            self.batches_per_epoch,
            self.distortion,
            self.seed,
            epoch=lambda: self.trainer.current_epoch if self.trainer else 0,
            share=self._share(),
            pinned=self.trainer is not None and self.trainer.strategy.root_device.type == "cuda",
        )

    def val_dataloader(self) -> ValidationBatches | list[ValidationBatches]:
        held_out = self._batch_sets("validation")
        return ValidationBatches(held_out, self.batch_size, self.points, self._share()) if all(held_out) else []

    @property
    def surface_sampler(self) -> SurfaceSampler:
        return SurfaceSampler(max(SurfaceSampler.count, self.points), "pieces" if self.pieces else None)

    def _clouds(self, sources: list[ShapeSource], sampler: Sampler | None = None) -> list[np.ndarray]:
        """Each source's cached clouds, or other samples. An error lists the unreadable shapes of all."""
        clouds, problems = [], []
        for source in sources:
            try:
                clouds.append(cached_samples(source, sampler or self.surface_sampler, self.cache_dir))
            except InputError as problem:
                problems.append(str(problem))
        if problems:
            raise InputError("\n".join(problems))
        return clouds

    def cloud_sets(self, part: str) -> list[CloudSet]:
        """Both domains' cached "train" or "validation" clouds."""
        return [CloudSet(clouds, self.rows(domain)[part]) for domain, clouds in enumerate(self._clouds(self.sources))]

    def _batch_sets(self, part: str) -> list[CloudSet]:
        if not self.solids:
            return self.cloud_sets(part)
        return [SolidSet(x, self.rows(d)[part]) for d, x in enumerate(self._clouds(self.sources, SolidSampler()))]

    def _share(self) -> slice:
        rank, ranks = (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)
        if self.batch_size % ranks or self.batch_size < 2 * ranks:
            raise InputError(
                f"data.batch_size {self.batch_size} does not give {ranks} devices equal shares of 2 or more"
            )
        return slice(rank, None, ranks)


def data_of(trainer: Trainer) -> PairDataModule:
    """The data module that `trainer` is fitting."""
    return trainer.datamodule  # type: ignore[attr-defined]
