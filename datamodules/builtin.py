"""The generated chairs, which need no download."""

from functools import partial
from typing import Any

from stylenet3d import synthetic
from stylenet3d.datamodules.cache import ShapeSource
from stylenet3d.datamodules.pair import PairDataModule
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape

BUILTIN_NAME = "builtin-chairs"


class BuiltinChairsDataModule(PairDataModule):
    """Generated chairs, in the domains `armchair` and `straight`. No chair is in both.

    Args:
        count: Chairs in each domain.
    """

    def __init__(self, count: int = 1000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if count < 1:
            raise InputError(f"data.count is {count}, and must be at least 1")
        self.count = count

    @property
    def name(self) -> str:
        return BUILTIN_NAME

    @property
    def origin(self) -> str:
        return "the built-in generated chairs"

    def find_sources(self) -> list[ShapeSource]:
        return builtin_sources(self.count)


def builtin_sources(count: int = 1000) -> list[ShapeSource]:
    """The two domains of generated chairs."""
    labels = [f"builtin/{number}" for number in range(count)]
    return [
        ShapeSource(domain, labels, partial(_chair, domain), f"builtin {domain} {synthetic.VERSION}")
        for domain in synthetic.DOMAINS
    ]


def _chair(domain: str, label: str) -> Shape:
    return synthetic.chair(int(label.removeprefix("builtin/")), arms=domain == "armchair", series=domain)
