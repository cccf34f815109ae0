"""Pictures of translations as training goes."""

import math
import time
from pathlib import Path

from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.loggers import WandbLogger
from pytorch_lightning.utilities import rank_zero_only, rank_zero_warn

from stylenet3d.datamodules import data_of
from stylenet3d.files import replacing
from stylenet3d.geometry import Shape
from stylenet3d.geometry.open3d_import import Open3DMissingError
from stylenet3d.geometry.render import INPUT_COLOUR, RESULT_COLOUR, render_rows
from stylenet3d.modules import ShapeTranslator
from stylenet3d.tracking import log_shapes


class Pictures(Callback):
    """Draws content, style and result for both directions into `pictures/step_N.png`, from held-out shapes.

    A model that takes no style has reconstructions in its place.
    Under W&B the picture goes there too, with some results as 3D objects.

    Args:
        columns: Shapes of each domain.
        seconds_between: The least time between two pictures. The end of the run always gets one.
    """

    def __init__(self, columns: int = 6, seconds_between: float = 120) -> None:
        self.columns, self.seconds_between = columns, seconds_between
        self.next_time, self.drawn_step = 0.0, -1
        self.examples: list[list[Shape]] = []

    @rank_zero_only
    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if time.monotonic() >= self.next_time:
            self._draw(trainer, pl_module)

    @rank_zero_only
    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.drawn_step != trainer.global_step and math.isfinite(self.next_time):
            self._draw(trainer, pl_module)

    def _draw(self, trainer: Trainer, model: LightningModule) -> None:
        assert isinstance(model, ShapeTranslator)
        self.examples = self.examples or [data_of(trainer).examples(domain, self.columns) for domain in range(2)]
        rows, made = [], {}
        for source, target in (0, 1), (1, 0):
            contents, styles, name = self.examples[source], self.examples[target], model.domains[target]
            rows.append((f"content: {model.domains[source]}", contents, INPUT_COLOUR))
            rows += [(f"style: {name}", styles, INPUT_COLOUR)] * model.takes_style
            with model.scoring():
                if not model.takes_style:
                    redrawn = [model.reconstruct(x, model.domains[source]) for x in contents]
                    rows.append((f"reconstruction: {model.domains[source]}", redrawn, INPUT_COLOUR))
                if model.can_translate:
                    pairs = zip(contents, styles, strict=True)
                    made[name] = [model.transfer(x, name, style if model.takes_style else None) for x, style in pairs]
                    rows.append((f"result: {name}", made[name], RESULT_COLOUR))
        dashboards = [logger for logger in trainer.loggers if isinstance(logger, WandbLogger)]
        for logger in dashboards:
            log_shapes(logger, {name: shapes[:2] for name, shapes in made.items()}, trainer.global_step)
        try:
            picture = render_rows(rows, size=160)
        except Open3DMissingError as error:
            rank_zero_warn(f"This run has no pictures. {error}")
            self.next_time = math.inf
            return
        with replacing(Path(trainer.default_root_dir, "pictures", f"step_{trainer.global_step:06}.png")) as scratch:
            picture.save(scratch)
        for logger in dashboards:
            logger.log_image("pictures", [picture], trainer.global_step)
        self.next_time, self.drawn_step = time.monotonic() + self.seconds_between, trainer.global_step
