"""What every method does in training: seeds, the optimisers' step and the checkpoint's record."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, Self

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from stylenet3d.checkpoints import FORMAT_VERSION
from stylenet3d.errors import InputError
from stylenet3d.modules.bearings import Bearings
from stylenet3d.modules.schedule import rate_factor, schedule_position
from stylenet3d.ops.ranks import mean_over_ranks

_STEPS_BETWEEN_CHECKS = 100


class TrainedModule(LightningModule):
    """A manually optimised model of two domains. Its optimisers' parameter groups each have a `peak_lr`.

    Attributes:
        domains: The two domains' names.
        data_name: What the model was trained on, for tables. It says `builtin` for the generated chairs.
        bearings: How the training shapes stand and what they are like, if there were enough to tell.
    """

    bearings: Bearings | None

    def __init__(self) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.domains: tuple[str, ...] = ("a", "b")
        self.data_name = ""
        self._keep(None)
        self._unchecked: list[dict[str, Tensor]] = []

    @classmethod
    def load_from_checkpoint(cls, *args: Any, **kwargs: Any) -> Self:
        """Lightning's, except that nothing in the file can name code to be run."""
        kwargs.update(weights_only=True, _instantiator=None)
        return super().load_from_checkpoint(*args, **kwargs)

    def _keep(self, bearings: Bearings | None) -> None:
        vars(self)["bearings"] = bearings  # not a submodule, which DDP would train and `to` would move

    @contextmanager
    def taking_shapes_as_given(self) -> Iterator[None]:
        """Inside, no shape is turned or reported. It is for scoring, where all stand as the training shapes do."""
        bearings = self.bearings
        self._keep(None)
        try:
            yield
        finally:
            self._keep(bearings)

    def on_fit_start(self) -> None:
        self._run_seed = torch.initial_seed()
        data = self.trainer.datamodule  # type: ignore[attr-defined]
        if data is not None:
            self.domains, self.data_name = data.domains, data.data_name
            self._keep(self.bearings or Bearings.learned(data))

    def on_train_epoch_start(self) -> None:
        # Ranks must draw different styles, and an epoch the same ones whether or not the run was resumed.
        entropy = [self._run_seed, self.current_epoch, self.global_rank]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))

    def _descend(self, loss: Tensor, terms: dict[str, Tensor], milestones: Sequence[float] | None = None) -> None:
        """Step every optimiser on `loss`, and log the `terms` that it is made of."""
        with torch.autocast(self.device.type, enabled=False):  # or float32 layers would be cast on the way back
            self.manual_backward(loss)
        factor = rate_factor(schedule_position(self.trainer), milestones)
        for optimiser in self.trainer.optimizers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak_lr"] * factor
        # Lightning counts the steps of its wrapped optimisers. Stepping the others' bare ones keeps `global_step`
        # and `max_steps` in iterations.
        wrapped = self.optimizers()
        (wrapped[0] if isinstance(wrapped, list) else wrapped).step()
        for optimiser in self.trainer.optimizers[1:]:
            self.trainer.strategy.optimizer_step(optimiser, lambda: None)
        self.zero_grad()
        named = {f"train/{name}": term for name, term in terms.items()}
        self.log_dict(named, on_step=False, on_epoch=True, batch_size=1, sync_dist=True)
        self._unchecked.append({name: term.detach() for name, term in terms.items()})
        # Reading a value makes the host wait for a GPU, so there it is done seldom.
        if self.device.type == "cpu" or len(self._unchecked) >= _STEPS_BETWEEN_CHECKS or self.trainer.is_last_batch:
            self._check_losses()

    def _check_losses(self) -> None:
        """End the run, on all ranks, if a loss on any has stopped being finite."""
        unchecked, self._unchecked = self._unchecked, []
        values = torch.stack([term.float() for terms in unchecked for term in terms.values()])
        if not (is_finite := mean_over_ranks(values).isfinite()).all():
            self._fail(f"the {[name for terms in unchecked for name in terms][int(is_finite.byte().argmin())]} loss")

    def _fail(self, culprit: str) -> NoReturn:
        advice = "the last good checkpoint is kept; try a lower learning rate"
        raise InputError(f"{culprit} stopped being finite by step {self.global_step}: {advice}")

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if self._unchecked:
            self._check_losses()
        if not torch.stack([weights.isfinite().all() for weights in self.parameters()]).all():
            self._fail("a weight")
        checkpoint["stylenet3d"] = {
            "format_version": FORMAT_VERSION,
            "method": type(self).__name__,
            "domains": list(self.domains),
            "data_name": self.data_name,
            "bearings": self.bearings and dict(self.bearings.state_dict()),
        }
        # LightningCLI's entry names a function for Lightning to import, which a checkpoint must not do.
        checkpoint["hyper_parameters"] = {k: v for k, v in self.hparams.items() if not k.startswith("_")}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        record = checkpoint["stylenet3d"]
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(f"checkpoint format {record['format_version']} needs a newer stylenet3d")
        self.domains, self.data_name = tuple(record["domains"]), record["data_name"]
        self._keep(Bearings.restored(record["bearings"]) if record.get("bearings") else None)
