"""Each shape is sampled once, into a memory-mapped file that later runs reuse."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs
from tqdm import tqdm

from stylenet3d.errors import InputError
from stylenet3d.files import replacing
from stylenet3d.geometry import Shape, read_shape

_VERSION = 1  # raise it when reading, normalising or sampling changes


@dataclass(frozen=True)
class ShapeSource:
    """The shapes of one domain.

    Attributes:
        domain: The domain's name.
        labels: A name for each shape, by which the run records its split.
        load: Gives the shape that has a label.
        fingerprint: Changes whenever any of the shapes may have.
        load_twin: Gives the same shape as it would be in the other domain, where that is known.
    """

    domain: str
    labels: Sequence[str]
    load: Callable[[str], Shape]
    fingerprint: str
    load_twin: Callable[[str], Shape] | None = None


def file_source(domain: str, files: Mapping[str, Path], read: Callable[[Path], Shape] = read_shape) -> ShapeSource:
    """The shapes in `files`, which are keyed by label."""
    statuses = {str(path): path.stat() for path in files.values() if path.exists()}  # reading reports a broken link
    stamps = {path: (status.st_size, status.st_mtime_ns, status.st_ctime_ns) for path, status in statuses.items()}
    return ShapeSource(domain, list(files), lambda label: read(files[label]), json.dumps(stamps))


def cached_clouds(source: ShapeSource, points: int, folder: Path | None) -> np.ndarray:
    """Surface samples (shapes, points, 3) of the normalised shapes, in random order within a shape.

    Raises:
        InputError: With a line for every shape that cannot be read.
    """
    folder = folder or Path(os.environ.get("STYLENET3D_CACHE") or platformdirs.user_cache_dir("stylenet3d"))
    key = json.dumps([_VERSION, points, source.fingerprint, list(source.labels)])
    path = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npy"
    if not path.exists():
        with replacing(path) as scratch:
            _write_samples(source, points, scratch)
    return np.load(path, mmap_mode="r")


def _write_samples(source: ShapeSource, points: int, path: Path) -> None:
    header = {"descr": "<f4", "fortran_order": False, "shape": (len(source.labels), points, 3)}
    problems = []
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for seed, label in enumerate(tqdm(source.labels, f"Sampling {source.domain}", unit="shape", disable=None)):
            try:
                file.write(source.load(label).normalised().sample(points, seed).astype("<f4").tobytes())
            except InputError as problem:
                problems.append(str(problem))
    if problems:
        raise InputError("\n".join(problems))
