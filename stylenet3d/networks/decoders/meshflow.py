"""MeshFlow with adaptive instance norm: a sphere carried to the shape by neural ODEs."""

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from stylenet3d.networks.decoders import templates
from stylenet3d.networks.decoders.base import Decoder, DecoderSizes
from stylenet3d.ops import sample_faces
from stylenet3d.ops.linear import linear

_BLOCKS = 3
DURATION = 0.2
_BYTES_A_VALUE = 2 * _BLOCKS * 6 * 4  # each flow stores six float32 activations when it evaluates the velocity
_CACHED_VALUES = 2**21  # on a processor, shapes flow in groups whose activations stay in the cache


class Flow(nn.Module):
    """One neural ODE, integrated in fixed Runge-Kutta steps of `order` 2 or 4, so that its work is bounded.

    An odd order would turn a thin part inside out where the flow squeezes it hard.
    """

    def __init__(self, content: int, width: int, order: int) -> None:
        super().__init__()
        self.order = order
        self.lift, self.gate, self.out = nn.Linear(3, width), nn.Linear(content, width), nn.Linear(width, 3)
        self.hidden = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        with torch.no_grad():
            # By default the first layer's creases lie mostly outside the shape, and the flow starts almost linear.
            self.lift.weight.mul_(8)
            self.lift.bias.mul_(2)

    def forward(self, x: Tensor, content: Tensor, steps: int) -> Tensor:
        """Vertices (B, V, 3) at the end of the flow."""
        gate = self.gate(content).tanh()[:, None]
        values = x.shape[1] * gate.numel()  # in one hidden activation
        recompute = torch.is_grad_enabled() and values * steps * self.order * _BYTES_A_VALUE > _spare_bytes(x.device)
        shapes = max(1, len(x) * _CACHED_VALUES // values) if x.is_cpu else len(x)
        ends = []
        for own, own_gate in zip(x.split(shapes), gate.split(shapes), strict=True):
            for _ in range(steps):
                step = own, own_gate, DURATION / steps
                own = checkpoint(self._step, *step, use_reentrant=False) if recompute else self._step(*step)
            ends.append(own)
        return torch.cat(ends)

    def velocity(self, x: Tensor, gate: Tensor) -> Tensor:
        """The velocity (B, V, 3) at `x` (B, V, 3) under the content's `gate` (B, 1, width)."""
        h = (self.lift(x.flatten(0, 1)).relu_().view(*x.shape[:2], -1) * gate).flatten(0, 1)
        for weight, bias in (layer.parameters() for layer in self.hidden):
            h = h + linear(h, weight, bias).relu_()
        return self.out(h).float().tanh().view_as(x)

    def _step(self, x: Tensor, gate: Tensor, dt: float) -> Tensor:
        k1 = self.velocity(x, gate)
        k2 = self.velocity(x.add(k1, alpha=dt / 2), gate)
        if self.order == 2:
            return x.add(k2, alpha=dt)
        k3 = self.velocity(x.add(k2, alpha=dt / 2), gate)
        k4 = self.velocity(x.add(k3, alpha=dt), gate)
        return x.add((k1 + k4).add(k2 + k3, alpha=2), alpha=dt / 6)


def _spare_bytes(device: torch.device) -> float:
    """The memory that one pass may fill with activations. Past it, they are computed again in the backward pass."""
    return torch.cuda.get_device_properties(device).total_memory / 3 if device.type == "cuda" else 4e9


class AdaptiveInstanceNorm(nn.Module):
    """Centres the vertices, scales each axis as the content asks, then scales and shifts it as the style asks."""

    def __init__(self, content: int, width: int) -> None:
        super().__init__()
        self.shrink = nn.Sequential(nn.Linear(content, width), nn.ReLU(), nn.Linear(width, 3))
        nn.init.constant_(
            self.shrink.get_parameter("2.bias"), -2
        )  # four norms then leave a sphere of a shape's size, not of 1/16

    def forward(self, x: Tensor, content: Tensor, affine: Tensor) -> Tensor:
        """`x` is (B, V, 3) and `affine` (B, 2, 3)."""
        scale = (1 - self.shrink(content).float().sigmoid()) * (1 + affine[:, 0])
        return (x - x.mean(1, keepdim=True)) * scale[:, None] + affine[:, 1, None]


class MeshFlow(Decoder):
    """Meshes come from a sphere subdivided once more than the one that trains."""

    modulation_size = (_BLOCKS + 1) * 2 * 3
    sphere: Tensor
    faces: Tensor
    fine_sphere: Tensor
    fine_faces: Tensor

    def __init__(self, sizes: DecoderSizes) -> None:
        super().__init__()
        self.steps = sizes.flow_steps
        self.flows = nn.ModuleList(Flow(sizes.content, sizes.width, sizes.flow_order) for _ in range(2 * _BLOCKS))
        self.norms = nn.ModuleList(AdaptiveInstanceNorm(sizes.content, sizes.width // 2) for _ in range(_BLOCKS + 1))
        for prefix, extra in ("", 0), ("fine_", 1):
            vertices, faces = templates.sphere(sizes.sphere_subdivisions + extra)
            self.register_buffer(f"{prefix}sphere", vertices, persistent=False)
            self.register_buffer(f"{prefix}faces", faces, persistent=False)

    def forward(self, content: Tensor, modulation: Tensor, count: int) -> Tensor:
        return sample_faces(self.deform(self.sphere, content, modulation, self.steps), self.faces, count)

    def mesh(self, content: Tensor, modulation: Tensor) -> tuple[Tensor, Tensor]:
        return self.deform(self.fine_sphere, content, modulation, self.steps), self.fine_faces

    def integration_gap(self, content: Tensor, modulation: Tensor) -> Tensor:
        """How far (B,) twice the steps move a vertex on average, as a share of the bounding box's diagonal."""
        with torch.autocast(content.device.type, enabled=False):
            coarse, fine = (self.deform(self.sphere, content.float(), modulation, k * self.steps) for k in (1, 2))
        return (coarse - fine).norm(dim=2).mean(1) / (fine.amax(1) - fine.amin(1)).norm(dim=1)

    def deform(self, sphere: Tensor, content: Tensor, modulation: Tensor, steps: int) -> Tensor:
        """Where (B, V, 3) the vertices `sphere` (V, 3) end, with `steps` in each ODE."""
        affines = modulation.float().view(-1, _BLOCKS + 1, 2, 3).unbind(1)
        x = self.norms[0](sphere[None], content, affines[0])
        for block in range(_BLOCKS):
            x = self.flows[2 * block + 1](self.flows[2 * block](x, content, steps), content, steps)
            x = self.norms[block + 1](x, content, affines[block + 1])
        return x
