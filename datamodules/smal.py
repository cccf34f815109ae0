"""Two families of animals, posed at random from the user's copy of SMAL."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from stylenet3d.datamodules.cache import ShapeSource
from stylenet3d.datamodules.pair import PairDataModule
from stylenet3d.datamodules.smal_files import FAMILIES_FILE, MODEL_FILE, WHERE_TO_GET, read_smal
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape

FAMILIES = ("cats", "dogs", "horses", "cows", "hippos")
_POSED_TOGETHER = 32
_AXES = [1, 2, 0]  # SMAL's animals face +X with Z up


class SMALDataModule(PairDataModule):
    """Two families of SMAL animals, turned to have Y up and face +Z.

    Args:
        root: The folder with smal_CVPR2017.pkl and smal_CVPR2017_data.pkl; null is $SMAL_ROOT.
        families: Two of cats, dogs, horses, cows and hippos.
        count: Animals in each family, held-out ones included.
        pose_spread: Standard deviation of each joint's axis-angle values. The root does not turn.
        shape_spread: Standard deviation of the shape coefficients about the family's mean.
    """

    def __init__(
        self,
        root: Path | None = None,
        families: tuple[str, str] = ("hippos", "horses"),
        count: int = 2200,
        pose_spread: float = 0.2,
        shape_spread: float = 0.03,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not (given := root or os.environ.get("SMAL_ROOT")):
            raise InputError(f"SMAL is needed: {WHERE_TO_GET}, then give their folder as --data.root or $SMAL_ROOT")
        if len(set(families) & set(FAMILIES)) != 2:
            raise InputError(f"data.families must be two of {', '.join(FAMILIES)}, not {families}")
        self.root, self.families, self.count = Path(given).expanduser().absolute(), families, count
        self.pose_spread, self.shape_spread = pose_spread, shape_spread
        self.body, self.family_means = read_smal(self.root)

    @property
    def data_name(self) -> str:
        return f"smal-{super().data_name}"

    @property
    def origin(self) -> str:
        return f"animals posed from SMAL in {self.root}"

    def find_sources(self) -> list[ShapeSource]:
        return [self._source(family) for family in self.families]

    def _source(self, family: str) -> ShapeSource:
        @lru_cache(1)
        def herd(number: int) -> np.ndarray:
            random, mean = np.random.default_rng([self.seed, index, number]), self.family_means[index]
            shapes = random.normal(mean, self.shape_spread, (_POSED_TOGETHER, len(mean)))
            poses = random.normal(0, self.pose_spread, (_POSED_TOGETHER, len(self.body.parents), 3))
            poses[:, 0] = 0
            return self.body.pose(shapes, poses)[..., _AXES]

        def load(label: str) -> Shape:
            return Shape(herd(int(label) // _POSED_TOGETHER)[int(label) % _POSED_TOGETHER], self.body.faces)

        index = FAMILIES.index(family)
        files = [hashlib.sha256((self.root / name).read_bytes()).hexdigest() for name in (MODEL_FILE, FAMILIES_FILE)]
        fingerprint = repr([family, self.seed, self.pose_spread, self.shape_spread, files])
        return ShapeSource(family, [str(number) for number in range(self.count)], load, fingerprint)
