"""Two people from the user's copy of DYNA, a data set of bodies in motion."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from stylenet3d.datamodules.cache import ShapeSource, file_stamps
from stylenet3d.datamodules.pair import PairDataModule
from stylenet3d.errors import InputError
from stylenet3d.geometry import Shape, as_shape


class DynaDataModule(PairDataModule):
    """Every frame of two subjects. The ends of their sequences are held out, since neighbouring frames are alike.

    Args:
        root: DYNA's HDF5 file, or the folder that holds its files; null is $DYNA_ROOT.
        subjects: The two subjects' numbers.
        names: The two domains' names.
    """

    def __init__(
        self,
        root: Path | None = None,
        subjects: tuple[int, int] = (50009, 50002),
        names: tuple[str, str] = ("fit", "fat"),
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not (given := root or os.environ.get("DYNA_ROOT")):
            where = "get dyna_dataset_m.h5 from dyna.is.tue.mpg.de"
            raise InputError(f"DYNA is needed: {where}, then give it as --data.root or $DYNA_ROOT")
        if subjects[0] == subjects[1] or names[0] == names[1]:
            raise InputError("data.subjects and data.names must each be two different values")
        self.root, self.subjects, self.names = Path(given).expanduser().absolute(), subjects, names

    @property
    def data_name(self) -> str:
        return f"dyna-{super().data_name}"

    @property
    def origin(self) -> str:
        return f"subjects {self.subjects[0]} and {self.subjects[1]} of DYNA in {self.root}"

    def find_sources(self) -> list[ShapeSource]:
        files = [self.root] if self.root.is_file() else sorted([*self.root.glob("*.h5"), *self.root.glob("*.hdf5")])
        if not files:
            raise InputError(f"{self.root}: is no HDF5 file, and holds none")
        sequences = {name: (path, frames) for path in files for name, frames in _frame_counts(path).items()}

        @lru_cache(1)
        def read(sequence: str) -> tuple[np.ndarray, np.ndarray]:
            with _open(sequences[sequence][0]) as file:
                return file[sequence][()], file["faces"][()]

        def load(label: str) -> Shape:
            sequence, _, frame = label.rpartition("/")
            vertices, faces = read(sequence)
            return as_shape(Shape(vertices[:, :, int(frame)], faces))

        sources = []
        for name, subject in zip(self.names, self.subjects, strict=True):
            own = {key: frames for key, (_, frames) in sequences.items() if key.startswith(f"{subject}_")}
            if not own:
                present = ", ".join(sorted({key.partition("_")[0] for key in sequences})) or "none"
                raise InputError(f"{self.root}: has no subject {subject}; it has {present}")
            labels = [f"{sequence}/{frame}" for sequence, frames in own.items() for frame in range(frames)]
            sources.append(ShapeSource(name, labels, load, file_stamps(files)))
        return sources

    def holding_out_order(self, domain: int) -> np.ndarray:
        sequences, frames = zip(*(label.rsplit("/", 1) for label in self.sources[domain].labels), strict=True)
        _, members, lengths = np.unique(sequences, return_inverse=True, return_counts=True)
        return np.argsort(-(np.array(frames, int) + 0.5) / lengths[members], kind="stable")


def _frame_counts(path: Path) -> dict[str, int]:
    """The length of each sequence, which is stored as vertices (V, 3, frames) under SUBJECT_MOTION."""
    with _open(path) as file:
        if "faces" not in file:
            raise InputError(f"{path}: has no faces, so it is not a file of DYNA")
        shapes: dict[str, tuple[int, ...]] = {name: getattr(entry, "shape", ()) for name, entry in file.items()}
    return {name: shape[2] for name, shape in shapes.items() if len(shape) == 3 and shape[1] == 3}


def _open(path: Path) -> Any:
    import h5py  # slow to import

    try:
        return h5py.File(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read as HDF5: {error}") from error
