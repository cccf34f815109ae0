"""What a model knows of its training shapes as a whole: how they stand, and what they are like."""

import numpy as np
import torch
from torch import Tensor, nn

from stylenet3d.datamodules import PairDataModule
from stylenet3d.geometry import Shape
from stylenet3d.geometry.turns import TURNS
from stylenet3d.metrics import shipped_backbone
from stylenet3d.networks.compass import Compass

_POINTS = 1536
_LEAST_SHAPES, _MOST_SHAPES = 24, 1200
_DIRECTIONS = 16
_STRANGE = 1.55  # times the residue that 19 in 20 held-out shapes stay within


class Bearings(nn.Module):
    """A compass, and the main directions in which the training shapes' 3D-LPIPS vectors vary. It stays on the CPU."""

    centre: Tensor
    directions: Tensor
    reach: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        with torch.random.fork_rng(devices=[]):
            self.compass = Compass()
        for name, shape in ("centre", [size]), ("directions", [_DIRECTIONS, size]), ("reach", []):
            self.register_buffer(name, torch.zeros(shape))

    @classmethod
    def restored(cls, state: dict[str, Tensor]) -> Bearings:
        """The bearings with this `state_dict`."""
        (bearings := cls(len(state["centre"]))).load_state_dict(state)
        return bearings

    @classmethod
    def learned(cls, data: PairDataModule) -> Bearings | None:
        """The bearings of the training shapes, if there are enough. All ranks get the same."""
        random = np.random.default_rng(data.seed)
        samples = [s.take(random.permutation(len(s))[: _MOST_SHAPES // 2], _POINTS) for s in data.cloud_sets("train")]
        clouds = torch.from_numpy(random.permutation(np.concatenate(samples)))
        if len(clouds) < _LEAST_SHAPES:
            return None
        vectors, held_out = shipped_backbone().describe(clouds[: _MOST_SHAPES // 2]), max(8, len(clouds) // 10)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(data.seed)
            bearings = cls(vectors.shape[1])
            bearings.compass.learn(clouds[held_out:], clouds[:held_out])
        bearings.centre.copy_(vectors[held_out:].mean(0))
        bearings.directions.copy_(torch.linalg.svd(vectors[held_out:] - bearings.centre, False).Vh[:_DIRECTIONS])
        bearings.reach.copy_(_STRANGE * bearings._residues(vectors[:held_out]).quantile(0.95))
        return bearings

    def read(self, shape: Shape, allowed: list[int]) -> tuple[int, bool]:
        """Which of the `allowed` turns `shape` needs, and whether it is then like the training shapes."""
        cloud = torch.from_numpy(shape.normalised().sample(_POINTS)).float()[None]
        with torch.autocast("cpu", enabled=False):
            turn = allowed[int(self.compass.odds(cloud)[0, allowed].argmax())]
            # Shapes mostly come the right way up, so a turn must also make this one more familiar.
            turns = list(dict.fromkeys([allowed[0], turn]))
            residues = self._residues(shipped_backbone().describe(cloud @ torch.from_numpy(TURNS[turns]).float().mT))
            return turns[int(residues.argmin())], bool(residues.min() <= self.reach)

    def _residues(self, vectors: Tensor) -> Tensor:
        offsets = vectors - self.centre
        return (offsets - offsets @ self.directions.T @ self.directions).norm(dim=1)
