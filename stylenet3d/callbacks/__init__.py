"""What `fit` adds to a trainer. Each writes into the trainer's `default_root_dir`."""

from stylenet3d.callbacks.pictures import Pictures
from stylenet3d.callbacks.progress_bar import RunProgressBar
from stylenet3d.callbacks.records import LastCheckpoint, RunRecord
from stylenet3d.callbacks.scoring import ValidationScore

__all__ = ["LastCheckpoint", "Pictures", "RunProgressBar", "RunRecord", "ValidationScore"]
