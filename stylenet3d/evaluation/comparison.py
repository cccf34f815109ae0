"""Whole evaluations: of checkpoints, and of another program's files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from stylenet3d import datamodules
from stylenet3d.errors import InputError
from stylenet3d.evaluation.judge import Judge
from stylenet3d.evaluation.report import Report
from stylenet3d.evaluation.rules import UNCHANGED, Rule, trivial_models
from stylenet3d.evaluation.scores import Outputs, Scores, measure, measure_as_papers, measure_diversity, run_model
from stylenet3d.evaluation.trials import Trial, make_trial, spread, trials_from_data, trials_from_folders
from stylenet3d.geometry import Shape, read_shape
from stylenet3d.geometry.reading import files_by_name
from stylenet3d.loading import data_of_run, load
from stylenet3d.metrics import Backbone, shipped_backbone
from stylenet3d.modules.latent import LatentTranslator
from stylenet3d.runs import find_checkpoint, recorded_split

FolderPair = Sequence[Path]


def evaluate_checkpoints(
    checkpoints: Mapping[str, Path],
    test: FolderPair | None = None,
    train: FolderPair | None = None,
    backbone: Backbone | None = None,
    limit: int = 100,
    samples: int = 7,
    noise: float = 0.1,
    device: str = "cpu",
    papers: bool | None = None,
    rules: Mapping[str, Rule] | None = None,
) -> Report:
    """Score checkpoints or runs, given by the names of their rows, beside the trivial models.

    Args:
        test: A folder of test shapes for each domain. Without them, the runs' held-out shapes are scored.
        train: The training folders, for a checkpoint that has left its run's folder.
        limit: The most shapes of each domain.
        samples: Variants of each shape for diversity; 0 leaves it out.
        noise: The spread of the noise on style codes.
        papers: Whether to add CD and EMD in the conventions of CPT's paper; None does for CPT, LOGAN and UNIST.
        rules: Further rows.
    """
    if samples < 0 or samples == 1:
        raise InputError("diversity needs 2 or more samples, or 0 to leave it out")
    backbone = (backbone or shipped_backbone()).remembering()
    models = {name: load(path, device) for name, path in checkpoints.items()}
    domains, runs = next(iter(models.values())).domains, [find_checkpoint(path).parent for path in checkpoints.values()]
    for name, model in models.items():
        if set(model.domains) != set(domains):
            raise InputError(f"{name}: knows the domains {model.domains}, but the first model knows {domains}")
    if train and not test:
        raise InputError("--train needs --test, since nothing says which of those shapes were held out")
    data = folder_data(train, domains) if train else data_of_run(runs[0], "give --train DIR DIR and --test DIR DIR")
    if test:
        turns = [source.turn for source in data.sources]  # test shapes stand as their domain's training shapes do
        trials = trials_from_folders(in_order(test, domains), domains, limit, turns)
        scored = " and ".join(map(str, test))
    else:
        for run in runs:
            if recorded_split(run) != data.split():
                raise InputError(f"{run}: was not trained on the split that {data.origin} gives now; give --test")
        trials, scored = trials_from_data(data, limit), f"held-out shapes of {data.data_name}"

    trained_on = " and ".join(sorted({model.data_name for model in models.values()}))
    settings = {"trained on": trained_on, "shapes": " and ".join(str(len(trial.contents)) for trial in trials)}
    report, judge = (
        Report(scored, backbone.name, settings | ({"noise": noise} if samples else {})),
        Judge(data, backbone),
    )
    papers = any(isinstance(model, LatentTranslator) for model in models.values()) if papers is None else papers
    for name, model in models.items():
        directions = {}
        with model.scoring():
            for trial in trials:
                scores = _scores(trial, run_model(model, trial), backbone, judge, papers)
                diversity = measure_diversity(model, trial, backbone, samples, noise) if samples else {}
                directions[trial.direction] = scores | diversity
        report.add(name, directions)
    return _with_rules(report, rules or {}, trials, backbone, judge, papers)


def evaluate_files(
    content: Path,
    results: Path,
    styles: Path | None = None,
    twins: Path | None = None,
    reconstructions: Path | None = None,
    train: FolderPair | None = None,
    backbone: Backbone | None = None,
    limit: int = 100,
    papers: bool = False,
) -> Report:
    """Score any program's results. Files pair up by relative path and stem, and lie in their input's coordinates.

    Args:
        styles: The style example of each input, for STS, or one file for all.
        twins: The right answers, for the twin error.
        reconstructions: Each input redrawn in its own style. Without them, STS takes the inputs themselves.
        train: The source's and the target's training folders, for `arrived`, `copied` and `score`.
        papers: With `twins`, whether to add the paired test in the conventions of CPT's paper.
    """
    backbone, names = (backbone or shipped_backbone()).remembering(), spread(list(files_by_name(content)), limit)

    def read(folder: Path) -> list[Shape]:
        files = files_by_name(folder)
        if missing := [name for name in names if name not in files]:
            raise InputError(f"{folder}: has no file for {len(missing)} of the inputs, such as {missing[0]}")
        return [read_shape(files[name]) for name in names]

    def read_in_frame(folder: Path) -> list[Shape]:
        return [shape.normalised(like=frame) for shape, frame in zip(read(folder), contents, strict=True)]

    contents, examples = read(content), None
    if styles is not None:
        examples = [read_shape(styles)] * len(names) if styles.is_file() else read(styles)
    trial = make_trial("source", "target", contents, examples, read(twins) if twins else None)
    judge = Judge(folder_data(train, (trial.source, trial.target)), backbone) if train else None
    outputs = Outputs(read_in_frame(results), read_in_frame(reconstructions) if reconstructions else None)
    report = Report(str(content), backbone.name, {"shapes": len(names)})
    report.add(str(results), {trial.direction: _scores(trial, outputs, backbone, judge, papers)})
    return _with_rules(report, {}, [trial], backbone, judge, papers)


def _scores(trial: Trial, outputs: Outputs, backbone: Backbone, judge: Judge | None, papers: bool) -> Scores:
    return measure(trial, outputs, backbone, judge) | (measure_as_papers(trial, outputs) if papers else {})


def _with_rules(
    report: Report,
    rules: Mapping[str, Rule],
    trials: list[Trial],
    backbone: Backbone,
    judge: Judge | None,
    papers: bool,
) -> Report:
    """`report` with `rules` and the trivial models. Of these, EMD is spent only on the one that shows its floor."""
    for name, rule in {**rules, **trivial_models(trials[0].styles is not None, judge)}.items():
        with_emd = papers and name in (*rules, UNCHANGED)
        report.add(name, {t.direction: _scores(t, run_model(rule, t), backbone, judge, with_emd) for t in trials})
    return report


def in_order(folders: FolderPair, domains: Sequence[str]) -> FolderPair:
    """`folders` in the order of `domains`, which their names override."""
    return folders[::-1] if folders[0].name == domains[1] or folders[1].name == domains[0] else folders


def folder_data(folders: FolderPair, domains: Sequence[str]) -> datamodules.PairDataModule:
    """All the shapes of two training folders."""
    a, b = in_order(folders, domains)
    return datamodules.FolderPairDataModule(a, b, list(domains), validation_share=0)
