"""Two folders of the user's own shapes."""

import os
from pathlib import Path
from typing import Any, Literal

import torch

from stylenet3d.datamodules.cache import ShapeSource, folder_source
from stylenet3d.datamodules.pair import PairDataModule
from stylenet3d.errors import InputError
from stylenet3d.geometry.turns import allowed_turns, describe
from stylenet3d.networks.compass import relative_turn

_COMPARED_SHAPES, _COMPARED_POINTS = 200, 1024
_SURELY_TURNED, _PERHAPS_TURNED = 0.3, 0.5  # sofas, turned over, are 0.4 as far from tables as upright ones are


class FolderPairDataModule(PairDataModule):
    """Two folders of meshes or clouds, searched recursively, of any two sizes.

    Args:
        a: The first domain's folder.
        b: The second domain's folder.
        names: The two domains' names, as in `[armchair, straight]`; null takes the folders' names.
        up: The upward axis of the first folder's shapes: x, y, z, -x, -y or -z; null is y.
        front: The axis that they face along; null is z.
        align: When to turn the second folder's shapes to match the first's. `auto` does if they clearly differ.
    """

    def __init__(
        self,
        a: Path | None = None,
        b: Path | None = None,
        names: list[str] | None = None,
        up: str | None = None,
        front: str | None = None,
        align: Literal["auto", "always", "never"] = "auto",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if a is None or b is None:
            raise InputError("two folders are needed: give --data.a DIR and --data.b DIR")
        self.turn, self.align = allowed_turns(up, front)[0], align
        # Not `resolve`, which would name a domain after the target of a link.
        self.folders = [Path(os.path.abspath(Path(folder).expanduser())) for folder in (a, b)]  # noqa: PTH100
        self.names = names or [folder.name for folder in self.folders]
        if len(self.names) != 2 or self.names[0] == self.names[1]:
            raise InputError(
                f"the domains need two different names, not {self.names}: give --data.names '[one, other]'"
            )
        first, second = (folder.resolve() for folder in self.folders)
        if first.is_relative_to(second) or second.is_relative_to(first):
            raise InputError(f"{a} and {b} overlap, so the same shapes would be in both domains")

    @property
    def origin(self) -> str:
        notes = (f" (read as {describe(source.turn)}, and turned)" * bool(source.turn) for source in self.sources)
        return " and ".join(f"{folder}{note}" for folder, note in zip(self.folders, notes, strict=True))

    def find_sources(self) -> list[ShapeSource]:
        first, second = (folder_source(name, folder) for name, folder in zip(self.names, self.folders, strict=True))
        upright = first.turned_by(self.turn)
        return [upright, second.turned_by(self._turn_to_match(upright, second) if self.align != "never" else self.turn)]

    def _turn_to_match(self, upright: ShapeSource, other: ShapeSource) -> int:
        first, second = (
            torch.tensor(clouds[:: 1 + len(clouds) // _COMPARED_SHAPES, :_COMPARED_POINTS, :3])
            for clouds in self._clouds([upright, other])
        )
        turn, left = relative_turn(first, second, expected=self.turn)
        if self.align == "auto" and _SURELY_TURNED < left < _PERHAPS_TURNED:
            raise InputError(
                f"{self.folders[1]}: its shapes may have {describe(turn)}, unlike those of {self.folders[0]}:"
                " give --data.align always to turn them, or --data.align never if they stand alike"
            )
        return turn if self.align == "always" or left < _PERHAPS_TURNED else self.turn
