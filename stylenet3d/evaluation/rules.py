"""Ways to translate that are not trained translators: the trivial models, the mean-vector shift and PSNet."""

from collections.abc import Callable
from dataclasses import dataclass

from stylenet3d.datamodules import PairDataModule
from stylenet3d.evaluation.judge import Judge
from stylenet3d.geometry import Shape
from stylenet3d.modules import PSNetModule, ShapeTranslator

UNCHANGED = "return the input"


@dataclass(frozen=True)
class Rule:
    """A function from (content, target domain, style example) to a result, and any other way to `redraw` a shape."""

    transfer: Callable[..., Shape]
    redraw: Callable[[Shape, str], Shape] | None = None

    def reconstruct(self, content: Shape, domain: str) -> Shape:
        return self.redraw(content, domain) if self.redraw else self.transfer(content, domain, content)


def trivial_models(has_styles: bool, judge: Judge | None) -> dict[str, Rule]:
    """Those of the three that can be run, by name. A metric means something only beside what they score on it."""
    models = {UNCHANGED: Rule(lambda content, to, style: content)}
    if has_styles:
        models["return the style example"] = Rule(lambda content, to, style: style)
    if judge is not None:
        models["nearest training shape"] = Rule(lambda content, to, style: judge.nearest(content, to))
    return models


def mean_shift(model: ShapeTranslator, data: PairDataModule) -> Rule:
    """The shift between the mean codes of the two domains' training shapes."""
    with model.scoring():
        vector = model.shift_vector(data.training_shapes(0), data.training_shapes(1))

    def transfer(content: Shape, to: str, style: Shape) -> Shape:
        with model.scoring():
            return model.shift(content, vector, 1 if data.domains.index(to) else -1)

    def redraw(content: Shape, domain: str) -> Shape:
        with model.scoring():
            return model.reconstruct(content, domain)

    return Rule(transfer, redraw)


def psnet_rule(model: PSNetModule) -> Rule:
    """PSNet on geometry, which is all that is scored. A shape in its own style is that shape."""
    return Rule(lambda content, to, style: model.transfer(content, style, colour_weight=0), lambda content, _: content)
