"""Scoring models, and other programs' results, on held-out shapes."""

from stylenet3d.evaluation.judge import Judge
from stylenet3d.evaluation.rules import trivial_models
from stylenet3d.evaluation.scores import Outputs, Scores, measure, run_model
from stylenet3d.evaluation.trials import Trial, trials_from_data, trials_from_folders

__all__ = [
    "Judge",
    "Outputs",
    "Scores",
    "Trial",
    "measure",
    "run_model",
    "trials_from_data",
    "trials_from_folders",
    "trivial_models",
]
