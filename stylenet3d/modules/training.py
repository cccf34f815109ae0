"""What every method does in training: seeds, the optimisers' step and the checkpoint's record."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, Self

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from stylenet3d.checkpoints import FORMAT_VERSION
from stylenet3d.datamodules import data_of
from stylenet3d.errors import InputError
from stylenet3d.modules.bearings import Bearings
from stylenet3d.modules.schedule import rate_factor, schedule_position
from stylenet3d.ops.ranks import mean_over_ranks, rank_count

_STEPS_BETWEEN_CHECKS = 100


class TrainedModule(LightningModule):
    """A manually optimised model. Its optimisers' parameter groups each have a `peak_lr`.

    Attributes:
        reads_solids: Whether its batches are packed solids, and not clouds.
        domains: The domains' names.
        data_name: What the model was trained on, for tables. It says `builtin` for the generated chairs.
        bearings: How the training shapes stand and what they are like, if there were enough to tell.
    """

    bearings: Bearings | None
    reads_solids = False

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
    def scoring(self) -> Iterator[None]:
        """Inside, no shape is turned or reported, since all stand as the training shapes do. No weight may change."""
        bearings = self.bearings
        self._keep(None)
        try:
            yield
        finally:
            self._keep(bearings)

    @contextmanager
    def _inference(self) -> Iterator[None]:
        training = [module for module in self.modules() if module.training]
        for module in training:
            module.training = False
        try:
            with torch.no_grad(), torch.autocast(self.device.type, enabled=False):
                yield
        finally:
            for module in training:
                module.training = True

    def setup(self, stage: str) -> None:
        if (data := data_of(self.trainer)) is not None and data.solids != self.reads_solids:
            raise InputError(f"{type(self).__name__} needs --data.solids {str(self.reads_solids).lower()}")

    def on_fit_start(self) -> None:
        self._run_seed = torch.initial_seed()
        data = data_of(self.trainer)
        if data is not None:
            self.domains, self.data_name = data.domains, data.data_name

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
        self._counted(0).step()
        for optimiser in self.trainer.optimizers[1:]:
            self.trainer.strategy.optimizer_step(optimiser, lambda: None)
        self.zero_grad()
        self._record(terms)

    def _update(self, index: int, loss: Tensor, rate: float, ends_step: bool = False) -> None:
        """Step one optimiser on `loss`, at this share of its rate. Only its own weights get gradients.

        DDP's reducer wants every weight in every backward pass, so the gradients are averaged here.
        """
        if self.trainer.precision == "16-mixed":
            raise InputError("this method does not scale its losses for 16-mixed precision: use bf16-mixed or 32-true")
        optimiser = self.trainer.optimizers[index]
        (group,) = optimiser.param_groups
        with torch.autocast(self.device.type, enabled=False):
            loss.backward(inputs=group["params"])
        if rank_count() > 1:
            gradients = [weights.grad for weights in group["params"] if weights.grad is not None]
            means = mean_over_ranks(torch.cat([gradient.flatten() for gradient in gradients]))
            for gradient, mean in zip(gradients, means.split([x.numel() for x in gradients]), strict=True):
                gradient.copy_(mean.view(gradient.shape))
        group["lr"] = group["peak_lr"] * rate
        (self._counted(index) if ends_step else optimiser).step()
        optimiser.zero_grad()

    def _counted(self, index: int) -> Any:
        """Lightning's wrapper of an optimiser, whose steps it counts. One a batch keeps `global_step` in iterations."""
        return wrapped[index] if isinstance(wrapped := self.optimizers(), list) else wrapped

    def _weighted(self, terms: dict[str, Tensor]) -> Tensor:
        """The sum of `terms`, each times the setting `NAME_weight` if there is one."""
        return torch.stack([self.hparams.get(f"{name}_weight", 1.0) * term for name, term in terms.items()]).sum()

    def _record(self, terms: dict[str, Tensor]) -> None:
        """Log a step's `terms`, and see that they are finite."""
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
