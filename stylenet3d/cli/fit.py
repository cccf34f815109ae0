"""`fit`: LightningCLI, with presets by name and a folder for each run."""

import logging
import re
import shutil
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.cli import LightningArgumentParser, LightningCLI
from pytorch_lightning.loggers import CSVLogger, Logger, WandbLogger
from pytorch_lightning.utilities import rank_zero_only
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from stylenet3d import configs, hardware, runs, tracking
from stylenet3d.callbacks import LastCheckpoint, Pictures, RunProgressBar, RunRecord, ValidationScore
from stylenet3d.checkpoints import read_checkpoint
from stylenet3d.datamodules import PairDataModule
from stylenet3d.errors import InputError
from stylenet3d.modules import ShapeTranslator
from stylenet3d.modules.training import TrainedModule

_DESCRIPTION = f"""Train a model. Give a preset, then any overlays, then flags; later ones win.
For example: stylenet3d fit --config folders.yaml --data.a armchairs/ --data.b chairs/.
Presets and overlays: {", ".join(configs.names())}."""

_NEEDLESS_WARNINGS = (
    "LightningCLI's args parameter is intended",  # `sys.argv` stays as it is, since DDP starts the other ranks with it
    "Experiment logs directory .* exists",  # `runs` has moved earlier metrics aside
    r"(?s).*(LeafSpec|instantiate_classes|only one JsonargparseDeprecationWarning)",  # raised inside Lightning
)
_UNION_NOISE = (
    r"Does not validate against any of the Union.*?Errors: - | - Expected a <class 'NoneType'>| Given value.*"
)


def fit(arguments: Sequence[str]) -> None:
    """Train as `arguments` say."""
    if not arguments:
        raise InputError("fit needs a preset, as in: stylenet3d fit --config quickstart.yaml")
    arguments, config_files = _resolve_configs(arguments)
    hardware.keep_freed_memory()
    for name in "pytorch_lightning", "lightning_fabric":
        logging.getLogger(name).setLevel(logging.WARNING)
    for message in _NEEDLESS_WARNINGS:
        warnings.filterwarnings("ignore", message)
    cli = _FitCLI(arguments, config_files[0].stem if config_files else "run")
    cli.trainer.fit(cli.model, cli.datamodule, ckpt_path=cli.resumed, weights_only=True)


def _resolve_configs(arguments: Sequence[str]) -> tuple[list[str], list[Path]]:
    """`arguments` with each config's name replaced by its path, and those paths."""
    words = [word for text in arguments for word in (text.split("=", 1) if text.startswith("--config=") else [text])]
    files = {i: configs.find(word) for i, word in enumerate(words) if i and words[i - 1] in ("--config", "-c")}
    for path in files.values():
        _check_config(path)
    return [str(files.get(i, word)) for i, word in enumerate(words)], list(files.values())


def _check_config(path: Path) -> None:
    """jsonargparse's own messages for these faults do not name the file."""
    try:
        settings = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path}: is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(settings, dict):
        raise InputError(f"{path}: holds no settings")


class _Parser(LightningArgumentParser):
    def error(self, message: str, ex: Exception | None = None) -> Any:
        """Report the cause alone, without jsonargparse's page of usage or its account of each type that it tried."""
        raise InputError(re.sub(_UNION_NOISE, "", " ".join(message.split()))) from ex


class _FitCLI(LightningCLI):
    resumed: Path | None = None
    new_folder: Path | None = None

    def __init__(self, arguments: list[str], preset: str) -> None:
        self.preset = preset
        super().__init__(
            TrainedModule,
            PairDataModule,
            subclass_mode_model=True,
            subclass_mode_data=True,
            args=arguments,
            run=False,
            seed_everything_default=0,
            save_config_callback=None,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
            parser_class=_Parser,
            parser_kwargs={"prog": "stylenet3d fit", "description": _DESCRIPTION},
            trainer_defaults={"num_sanity_val_steps": 0, "enable_model_summary": False, "log_every_n_steps": 1},
        )

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_argument("--ckpt_path", type=Path | None, help="A checkpoint or a run's folder to resume from.")
        parser.add_argument(
            "--scored_shapes", type=int, default=48, help="Held-out shapes of each domain in val/score; 0 for no score."
        )

    def before_instantiate_classes(self) -> None:
        # The saved config must name the same data from any directory.
        data = self.config["data.init_args"]
        for name, value in list(data.items()):
            if isinstance(value, Path):
                data[name] = value.expanduser().absolute()

    def instantiate_classes(self) -> None:
        try:
            super().instantiate_classes()
        except (ValueError, MisconfigurationException) as error:
            if self.new_folder:
                shutil.rmtree(self.new_folder)
            # jsonargparse wraps a constructor's error in lines of its own.
            cause: BaseException | None = error
            while cause is not None and not isinstance(cause, InputError):
                cause = cause.__cause__
            raise cause or InputError(" ".join(str(error).split())) from None

    def instantiate_trainer(self, **kwargs: Any) -> Trainer:
        options, data = self.config_init["trainer"], self.datamodule
        assert isinstance(data, PairDataModule) and isinstance(self.model, TrainedModule)
        if self.config["ckpt_path"]:
            self.resumed = runs.find_checkpoint(Path(self.config_init["ckpt_path"]))
            _check_resumable(self.resumed, self.model, data)
        folder = Path(options["default_root_dir"] or runs.LOGS).expanduser()
        if rank_zero_only.rank == 0:  # type: ignore[attr-defined]  # only the first rank writes
            data.prepare_data()  # before the folder exists, so that bad data leaves none behind
            if options["default_root_dir"]:
                runs.reuse_run_folder(folder, self.resumed)
            else:
                folder = self.new_folder = runs.new_run_folder(f"{self.preset}-{data.data_name}")

        if root := getattr(data, "root", None):  # it may have come from the environment
            self.config["data.init_args.root"] = root
        if options["precision"] is None:
            options["precision"] = self.config["trainer.precision"] = hardware.fastest_precision(options["accelerator"])
        callbacks: list[Callback] = [RunRecord(self.parser.dump(self.config, skip_unset=False))]
        if isinstance(self.model, ShapeTranslator):
            callbacks += [
                Pictures(),
                *[ValidationScore(self.config["scored_shapes"])] * ((self.config["scored_shapes"] or 0) > 0),
            ]
        callbacks += [LastCheckpoint()] * (options["enable_checkpointing"] is not False)
        callbacks += [RunProgressBar()] * (options["enable_progress_bar"] is not False)
        loggers = _given(options["logger"], Logger)
        if isinstance(options["logger"], WandbLogger):
            loggers = [tracking.start_run(self.config["trainer.logger.init_args"].as_dict(), folder)]
        return super().instantiate_trainer(
            default_root_dir=folder,
            logger=options["logger"] is not False and [CSVLogger(folder, "", ""), *loggers],
            callbacks=[*_given(options["callbacks"], Callback), *callbacks],
        )


def _given(option: Any, kind: type) -> list[Any]:
    """The objects in a trainer option that holds none, one or a list."""
    return [option] if isinstance(option, kind) else option if isinstance(option, list) else []


def _check_resumable(path: Path, model: TrainedModule, data: PairDataModule) -> None:
    checkpoint = read_checkpoint(path)
    if (domains := tuple(checkpoint["stylenet3d"]["domains"])) != data.domains:
        raise InputError(f"{path}: was trained on the domains {domains}, not {data.domains}")
    if "optimizer_states" not in checkpoint:
        raise InputError(f"{path}: holds weights alone; resume from a run's {runs.LAST_CHECKPOINT}")
    for domain, parts in (runs.recorded_split(path.parent) or {}).items():
        if set(parts["train"]) & set(data.split()[domain]["validation"]):
            raise InputError(f"{path}: was trained on shapes that would now be held out; resume with its own data")
    saved = checkpoint["hyper_parameters"]
    if changed := [name for name, value in model.hparams.items() if saved.get(name, value) != value]:
        raise InputError(f"{path}: has other values of model.{', model.'.join(changed)}; resume with its config.yaml")
