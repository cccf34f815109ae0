"""Generated shapes, which need no download."""

from collections.abc import Callable, Sequence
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
        self.count = count

    @property
    def data_name(self) -> str:
        return BUILTIN_NAME

    @property
    def origin(self) -> str:
        return "the built-in generated chairs"

    def find_sources(self) -> list[ShapeSource]:
        return chair_sources(self.count)


class AssortedShapesDataModule(PairDataModule):
    """Generated shapes of many kinds, in the domains `furniture` and `figures`.

    Args:
        count: Shapes in each domain.
    """

    def __init__(self, count: int = 3000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.count = count

    @property
    def data_name(self) -> str:
        return "builtin-assorted"

    @property
    def origin(self) -> str:
        return "the built-in assorted shapes"

    def find_sources(self) -> list[ShapeSource]:
        return generated_sources(
            synthetic.GROUPS, self.count, lambda group, label: synthetic.assorted(int(label), group)
        )


def chair_sources(count: int = 1000) -> list[ShapeSource]:
    """The two domains of generated chairs."""
    return generated_sources(synthetic.DOMAINS, count, _chair, twin=partial(_chair, twin=True))


def _chair(domain: str, label: str, twin: bool = False) -> Shape:
    return synthetic.chair(int(label), arms=(domain == "armchair") != twin, series=domain)


def generated_sources(
    domains: Sequence[str],
    count: int,
    make: Callable[[str, str], Shape],
    twin: Callable[[str, str], Shape] | None = None,
) -> list[ShapeSource]:
    """`count` shapes of each domain, from functions of the domain and a label."""
    if count < 1:
        raise InputError(f"data.count is {count}, and must be at least 1")
    labels = [str(number) for number in range(count)]
    return [
        ShapeSource(
            name, labels, partial(make, name), f"builtin {name} {synthetic.VERSION}", twin and partial(twin, name)
        )
        for name in domains
    ]
