"""CPT's generator: a code is the root of a tree whose leaves are points."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from stylenet3d.networks.layers import mlp

_SLOPE = 0.2


class TreeGenerator(nn.Module):
    """Codes (B, Z) to clouds (B, the product of `degrees`, 3).

    Args:
        widths: The features of a node at each depth, from the root's Z to the last before the leaves.
        degrees: The children of a node at each of those depths.
        support: How many times wider than a node the loop term is.
        adain: Whether the code scales and shifts each node.
    """

    def __init__(self, widths: Sequence[int], degrees: Sequence[int], support: int, adain: bool) -> None:
        super().__init__()
        self.layers, self.finishes, nodes = nn.ModuleList(), nn.ModuleList(), 1
        for depth, (degree, outputs) in enumerate(zip(degrees, [*widths[1:], 3], strict=True)):
            self.layers.append(_Branching(widths[: depth + 1], nodes, degree, outputs, support))
            nodes *= degree
            if depth + 1 < len(degrees):
                self.finishes.append(_Finish(widths[0], nodes, degree, outputs, adain))

    def forward(self, codes: Tensor) -> Tensor:
        tree = [codes[None]]  # nodes come first, since each parent's matrix serves the whole batch
        for layer, finish in zip(self.layers, self.finishes, strict=False):
            tree.append(finish(layer(tree), codes))
        with torch.autocast(codes.device.type, enabled=False):
            return self.layers[-1]([nodes.float() for nodes in tree]).transpose(0, 1)


class _Branching(nn.Module):
    def __init__(self, widths: Sequence[int], parents: int, degree: int, outputs: int, support: int) -> None:
        super().__init__()
        width = widths[-1]
        bound = (12 / (width + degree * width)) ** 0.5  # Xavier's, at a gain of √2
        self.branch = nn.Parameter(torch.empty(parents, width, degree * width).uniform_(-bound, bound))
        self.widen = nn.Linear(width, support * width, bias=False)
        self.narrow = nn.Linear(support * width, outputs, bias=False)
        self.ancestors = nn.ModuleList(nn.Linear(size, outputs, bias=False) for size in widths)

    def forward(self, tree: list[Tensor]) -> Tensor:
        """The children (P * degree, B, F') of the last of the `tree`'s levels (P, B, F)."""
        parents, batch, width = tree[-1].shape
        children = F.leaky_relu(tree[-1] @ self.branch, _SLOPE, inplace=True).view(-1, width)
        # Nothing lies between the loop's two maps, so with many nodes they are multiplied together first.
        looped = torch.linalg.multi_dot([children.float(), self.widen.weight.T, self.narrow.weight.T])
        inherited = self.ancestors[0](tree[0])
        for ancestor, nodes in zip(self.ancestors[1:], tree[1:], strict=True):
            inherited = (ancestor(nodes).unflatten(0, (len(inherited), -1)) + inherited[:, None]).flatten(0, 1)
        return (looped.view(parents, batch, -1, looped.shape[1]).transpose(1, 2) + inherited[:, None]).flatten(0, 1)


class _Finish(nn.Module):
    """The bias of each rank of sibling, AdaIN with one scale and shift a node, and the activation."""

    def __init__(self, code_size: int, nodes: int, degree: int, width: int, adain: bool) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.empty(degree, 1, width).uniform_(-(width**-0.5), width**-0.5))
        self.mapping = mlp([code_size, code_size, code_size, 2 * nodes], slope=0.01) if adain else None
        if self.mapping is not None:  # scales that start near zero would hide the layers before them
            nn.init.ones_(self.mapping[-1].get_parameter("bias")[:nodes])

    def forward(self, nodes: Tensor, codes: Tensor) -> Tensor:
        nodes = (nodes.unflatten(0, (-1, len(self.bias))) + self.bias).flatten(0, 1)
        if self.mapping is not None:
            scale, shift = self.mapping(codes).T[..., None].chunk(2)
            nodes = torch.addcmul(shift, F.layer_norm(nodes, nodes.shape[2:]), scale)
        return F.leaky_relu(nodes, _SLOPE)
