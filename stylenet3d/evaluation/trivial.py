"""Models that learn nothing. A metric means something only beside what they score on it."""

from collections.abc import Callable
from dataclasses import dataclass

from stylenet3d.evaluation.judge import Judge
from stylenet3d.geometry import Shape


@dataclass(frozen=True)
class TrivialModel:
    """A rule from (content, target domain, style example) to a result."""

    transfer: Callable[[Shape, str, Shape], Shape]

    def reconstruct(self, content: Shape, domain: str) -> Shape:
        return self.transfer(content, domain, content)


def trivial_models(has_styles: bool, judge: Judge | None) -> dict[str, TrivialModel]:
    """Those of the three that can be run, by name."""
    models = {"return the input": TrivialModel(lambda content, to, style: content)}
    if has_styles:
        models["return the style example"] = TrivialModel(lambda content, to, style: style)
    if judge is not None:
        models["nearest training shape"] = TrivialModel(lambda content, to, style: judge.nearest(content, to))
    return models
