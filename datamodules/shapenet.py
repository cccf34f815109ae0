"""Two categories of the user's copy of ShapeNet."""

import csv
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from stylenet3d.datamodules.builtin import BUILTIN_NAME, chair_sources
from stylenet3d.datamodules.cache import ShapeSource, file_source
from stylenet3d.datamodules.pair import PairDataModule
from stylenet3d.errors import InputError

_CHAIRS = ("02738535", "04331277")
_LAYOUTS = (
    "ShapeNetV1PointCloud/{synsetId}/{modelId}.points.ply.npy",
    "{synsetId}/{modelId}/model.obj",
    "{synsetId}/{modelId}/models/model_normalized.obj",
)


class ShapeNetPairDataModule(PairDataModule):
    """Two categories or subcategories of ShapeNet, from the point-cloud release or from ShapeNetCore v1 or v2.

    Shapes keep their release's orientation. As in the published split, each domain's last models are held out.

    Args:
        root: The folder with `taxonomy.json` and `all.csv`; null is $SHAPENET_ROOT. With neither, the default
            categories are replaced by the built-in chairs.
        categories: Two names or synsets from the taxonomy.
        names: The two domains' names; null takes the categories' first names.
    """

    def __init__(
        self,
        root: Path | None = None,
        categories: tuple[str, str] = _CHAIRS,
        names: list[str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        given = root or os.environ.get("SHAPENET_ROOT")
        self.root = Path(given).expanduser().absolute() if given else None
        self.categories, self.names = categories, names
        self.listed: list[int] = []
        if self.root is None and tuple(categories) != _CHAIRS:
            raise InputError("these categories need ShapeNet: give --data.root or set $SHAPENET_ROOT")
        if self.root is not None and not self.root.is_dir():
            raise InputError(f"{self.root}: no such folder, but {'data.root' if root else '$SHAPENET_ROOT'} names it")

    @property
    def data_name(self) -> str:
        return BUILTIN_NAME if self.root is None else f"shapenet-{super().data_name}"

    @property
    def origin(self) -> str:
        if self.root is None:
            return "the built-in generated chairs, NOT ShapeNet: neither --data.root nor $SHAPENET_ROOT is set"
        counts = (f"{len(source.labels)} of {self.listed[i]}" for i, source in enumerate(self.sources))
        return f"ShapeNet in {self.root}, which has {' and '.join(counts)} listed models"

    def find_sources(self) -> list[ShapeSource]:
        if self.root is None:
            return chair_sources()
        taxonomy = json.loads((self.root / "taxonomy.json").read_bytes())
        models = list(csv.DictReader((self.root / "all.csv").read_text("utf-8-sig").splitlines()))
        sources = []
        for domain, category in enumerate(self.categories):
            synset, name = _look_up(category, taxonomy)
            members = {row["modelId"]: row for row in models if synset in (row["synsetId"], row["subSynsetId"])}
            places = (
                (model, self.root / form.format(**row)) for model, row in members.items() for form in _LAYOUTS[::-1]
            )
            files = {model: path for model, path in places if path.is_file()}
            if not files:
                raise InputError(f"{self.root}: holds none of the {len(members)} listed models of {name} ({synset})")
            self.listed.append(len(members))
            sources.append(file_source(self.names[domain] if self.names else name, files))
        return sources

    def holding_out_order(self, domain: int) -> np.ndarray:
        return np.arange(len(self.sources[domain].labels))[::-1]


def _look_up(category: str, taxonomy: list[dict[str, Any]]) -> tuple[str, str]:
    """The synset and the first name of a category."""
    found = {
        entry["synsetId"]: entry["name"].split(",")[0]
        for entry in taxonomy
        if category.zfill(8) == entry["synsetId"] or category in entry["name"].split(",")
    }
    if len(found) != 1:
        problem = f"is ambiguous: use one of the synsets {', '.join(found)}" if found else "is not in the taxonomy"
        raise InputError(f"the ShapeNet category {category!r} {problem}")
    return found.popitem()
