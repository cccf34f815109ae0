"""The frozen PointNet behind 3D-LPIPS."""

import copy
import hashlib
import os
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from stylenet3d.checkpoints import read_checkpoint
from stylenet3d.errors import InputError
from stylenet3d.memo import Memo
from stylenet3d.networks.pointnet import PointNet

SHIPPED = Path(__file__).with_name("backbone.ckpt")
_PREFIX = "generator.content_encoder."
_ACCELERATOR_CHUNK = 32  # clouds whose activations are held at once


class Backbone:
    """The content encoder of a trained 3DSNet autoencoder: the shipped one, or any checkpoint's or run's.

    It is not an `nn.Module`, so it never joins its owner's `state_dict` or follows it into training mode.

    Attributes:
        name: The data that it was trained on and a digest of its weights. Scores compare only under one name.
    """

    def __init__(self, checkpoint_or_run: str | os.PathLike[str] = SHIPPED) -> None:
        checkpoint = read_checkpoint(Path(checkpoint_or_run))
        options = checkpoint["hyper_parameters"]
        weights = {k.removeprefix(_PREFIX): v for k, v in checkpoint["state_dict"].items() if k.startswith(_PREFIX)}
        if not weights:
            raise InputError(f"{checkpoint_or_run}: is not a 3DSNet, whose content encoder a backbone is")
        with torch.random.fork_rng(devices=[]):
            network = PointNet(
                *(options[key] for key in ("content_size", "point_width", "point_octaves", "encoder_norms"))
            )
        network.load_state_dict(weights)
        self._network = network.eval().requires_grad_(False)
        digest = hashlib.sha256(b"".join(tensor.numpy().tobytes() for tensor in weights.values()))
        self.name = f"{checkpoint['stylenet3d']['data_name']}-{digest.hexdigest()[:8]}"
        self._seen: Memo[Tensor] | None = None

    def remembering(self) -> Backbone:
        """A copy that describes each cloud once, for an evaluation whose metrics share clouds. It has no gradients."""
        (twin := copy.copy(self))._seen = Memo()
        return twin

    def describe(self, clouds: Tensor) -> Tensor:
        """Vectors (..., D) for clouds (..., N, 3). The squared distance between two of them is their 3D-LPIPS."""
        if clouds.ndim < 3 or clouds.shape[-1] != 3 or clouds.shape[-2] == 0:
            raise ValueError(f"expected clouds (B, N, 3), got {tuple(clouds.shape)}")
        if self._network.widest.weight.device != clouds.device:
            with torch.inference_mode(False):  # weights moved during validation must stay usable after it
                self._network.to(clouds.device)
        with torch.autocast(clouds.device.type, enabled=False):
            flat = clouds.flatten(0, -3).float()
            vectors = self._describe(flat) if self._seen is None else self._recall(flat.detach(), self._seen)
        return vectors.unflatten(0, clouds.shape[:-2])

    def _recall(self, clouds: Tensor, seen: Memo[Tensor]) -> Tensor:
        entries = [(self, hashlib.sha256(cloud.tobytes()).digest()) for cloud in clouds.cpu().numpy()]
        return torch.stack(seen.recall_all(entries, lambda rows: self._describe(clouds[rows])))

    def _describe(self, clouds: Tensor) -> Tensor:
        # With a cloud for each thread, activations stay in their core's cache from one layer to the next.
        size = torch.get_num_threads() if clouds.is_cpu else _ACCELERATOR_CHUNK
        chunks = map(self._over_points, clouds.split(size))
        *means, pooled = map(torch.cat, zip(*chunks, strict=True))
        layers = means + [F.normalize(x, dim=1) for x in (pooled, *self._network.head_activations(pooled))]
        return torch.cat(layers, dim=1) / len(layers) ** 0.5

    def _over_points(self, clouds: Tensor) -> list[Tensor]:
        """Each pointwise layer's mean of unit vectors (B, channels), and then the pooled features."""
        layers, pooled = self._network.point_activations(clouds)
        # Scaling each point to unit length and taking the mean is one product, which stores nothing.
        weights = (1 / (torch.linalg.vector_norm(x, dim=2).clamp_min(1e-12) * x.shape[1]) for x in layers)
        return [*((weight[:, None] @ x)[:, 0] for weight, x in zip(weights, layers, strict=True)), pooled]


@cache
def shipped_backbone() -> Backbone:
    """The backbone that comes with the package, loaded once."""
    return Backbone()
