"""The frozen PointNet behind 3D-LPIPS."""

import copy
import hashlib
import os
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from stylenet3d.checkpoints import read_checkpoint
from stylenet3d.errors import InputError
from stylenet3d.networks.pointnet import PointNet

SHIPPED = Path(__file__).with_name("backbone.ckpt")
_PREFIX = "generator.content_encoder."
_CHUNK = {"cpu": 1}  # clouds whose activations are held at once: a processor's cache, or else 32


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
        self._seen: dict[bytes, Tensor] | None = None

    def remembering(self) -> Backbone:
        """A copy that describes each cloud once, for an evaluation whose metrics share clouds. It has no gradients."""
        (twin := copy.copy(self))._seen = {}
        return twin

    def describe(self, clouds: Tensor) -> Tensor:
        """Vectors (..., D) for clouds (..., N, 3). The squared distance between two of them is their 3D-LPIPS."""
        if clouds.ndim < 3 or clouds.shape[-1] != 3 or clouds.shape[-2] == 0:
            raise ValueError(f"expected clouds (B, N, 3), got {tuple(clouds.shape)}")
        with torch.inference_mode(False):  # weights moved during validation must stay usable after it
            self._network.to(clouds.device)
        with torch.autocast(clouds.device.type, enabled=False):
            flat = clouds.flatten(0, -3).float()
            vectors = self._in_chunks(flat) if self._seen is None else self._recall(flat.detach(), self._seen)
        return vectors.unflatten(0, clouds.shape[:-2])

    def _recall(self, clouds: Tensor, seen: dict[bytes, Tensor]) -> Tensor:
        keys = [hashlib.sha256(cloud.tobytes()).digest() for cloud in clouds.cpu().numpy()]
        if new := {key: row for row, key in enumerate(keys) if key not in seen}:
            seen.update(zip(new, self._in_chunks(clouds[list(new.values())]), strict=True))
        return torch.stack([seen[key] for key in keys])

    def _in_chunks(self, clouds: Tensor) -> Tensor:
        return torch.cat([self._describe(chunk) for chunk in clouds.split(_CHUNK.get(clouds.device.type, 32))])

    def _describe(self, clouds: Tensor) -> Tensor:
        layers = self._network.activations(clouds)
        # Scaling each point to unit length and taking the mean is one product, which stores nothing.
        means = [(1 / (x.norm(dim=2)[:, None].clamp_min(1e-12) * x.shape[1]) @ x)[:, 0] for x in layers]
        return torch.cat(means, dim=1) / len(layers) ** 0.5


@cache
def shipped_backbone() -> Backbone:
    """The backbone that comes with the package, loaded once."""
    return Backbone()
