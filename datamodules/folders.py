"""Two folders of the user's own shapes."""

import os
from pathlib import Path
from typing import Any

from stylenet3d.datamodules.cache import ShapeSource, file_source
from stylenet3d.datamodules.pair import PairDataModule
from stylenet3d.errors import InputError
from stylenet3d.geometry import find_shapes


class FolderPairDataModule(PairDataModule):
    """Two folders of meshes or clouds, searched recursively, of any two sizes.

    Args:
        a: The first domain's folder.
        b: The second domain's folder.
        names: The two domains' names, as in `[armchair, straight]`; null takes the folders' names.
    """

    def __init__(
        self, a: Path | None = None, b: Path | None = None, names: list[str] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if a is None or b is None:
            raise InputError("two folders are needed: give --data.a DIR and --data.b DIR")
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
        return " and ".join(map(str, self.folders))

    def find_sources(self) -> list[ShapeSource]:
        return [_folder_source(name, folder) for name, folder in zip(self.names, self.folders, strict=True)]


def _folder_source(name: str, folder: Path) -> ShapeSource:
    return file_source(name, {path.relative_to(folder).as_posix(): path for path in find_shapes(folder)})
