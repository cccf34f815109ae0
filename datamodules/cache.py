"""Each shape is sampled once, into a memory-mapped file that later runs reuse."""

import hashlib
import json
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import platformdirs
from tqdm import tqdm

from stylenet3d.editing.topology import Topology
from stylenet3d.errors import InputError
from stylenet3d.files import replacing
from stylenet3d.geometry import Shape, read_shape
from stylenet3d.geometry.turns import turned

_VERSION = 2  # raise it when reading, normalising or sampling changes
_CHUNK, _SHAPES_A_WORKER = 8, 32
_work: Callable[[int], bytes | InputError]  # in a worker process


@dataclass(frozen=True)
class ShapeSource:
    """The shapes of one domain.

    Attributes:
        domain: The domain's name.
        labels: A name for each shape, by which the run records its split.
        load: Gives the shape that has a label.
        fingerprint: Changes whenever any of the shapes may have.
        load_twin: Gives the same shape as it would be in the other domain, where that is known.
        turn: The turn that `load` has given the shapes as they are stored.
    """

    domain: str
    labels: Sequence[str]
    load: Callable[[str], Shape]
    fingerprint: str
    load_twin: Callable[[str], Shape] | None = None
    turn: int = 0

    def turned_by(self, turn: int) -> ShapeSource:
        """This source with each shape given one of `TURNS`."""
        if turn == 0:
            return self
        fingerprint = f"{self.fingerprint} turned {turn}"
        return ShapeSource(
            self.domain, self.labels, lambda label: turned(self.load(label), turn), fingerprint, turn=turn
        )


def file_source(domain: str, files: Mapping[str, Path], read: Callable[[Path], Shape] = read_shape) -> ShapeSource:
    """The shapes in `files`, which are keyed by label."""
    statuses = {str(path): path.stat() for path in files.values() if path.exists()}  # reading reports a broken link
    stamps = {path: (status.st_size, status.st_mtime_ns, status.st_ctime_ns) for path, status in statuses.items()}
    return ShapeSource(domain, list(files), lambda label: read(files[label]), json.dumps(stamps))


def cached_clouds(source: ShapeSource, points: int, folder: Path | None, pieces: bool = False) -> np.ndarray:
    """Surface samples (shapes, points, 3) of the normalised shapes, in random order within a shape.

    With `pieces`, each point has a fourth value: the number of the mesh's connected piece that it lies on.

    Raises:
        InputError: With a line for every shape that cannot be read.
    """
    folder = folder or Path(os.environ.get("STYLENET3D_CACHE") or platformdirs.user_cache_dir("stylenet3d"))
    key = json.dumps([_VERSION, points, pieces, source.fingerprint, list(source.labels)])
    path = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npy"
    if not path.exists():
        with replacing(path) as scratch:
            _write_samples(source, points, pieces, scratch)
    return np.load(path, mmap_mode="r")


def _write_samples(source: ShapeSource, points: int, pieces: bool, path: Path) -> None:
    count, problems = len(source.labels), []
    samples = _on_all_cores(partial(_sample, source, points, pieces), count)
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (count, points, 3 + pieces)}
        np.lib.format.write_array_header_1_0(file, header)
        for sample in tqdm(samples, f"Sampling {source.domain}", count, unit="shape", disable=None):
            if isinstance(sample, InputError):
                problems.append(str(sample))
            else:
                file.write(sample)
    if problems:
        raise InputError("\n".join(problems))


def _sample(source: ShapeSource, count: int, pieces: bool, row: int) -> bytes | InputError:
    try:
        shape = source.load(source.labels[row])
    except InputError as problem:
        return problem
    points, elements = shape.normalised().sample_elements(count, seed=row)
    if pieces:
        labels = np.zeros(count) if shape.faces is None else Topology(shape).pieces[elements]
        points = np.column_stack([points, np.unique(labels, return_inverse=True)[1]])
    return points.astype("<f4").tobytes()


def _on_all_cores(work: Callable[[int], bytes | InputError], count: int) -> Iterator[bytes | InputError]:
    """`work` of each row, in order. Only Linux forks safely, and any other worker would run the user's script again."""
    workers = min(os.process_cpu_count() or 1, count // _SHAPES_A_WORKER) if sys.platform == "linux" else 1
    if workers < 2:
        yield from map(work, range(count))
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _take_on, (work,))
    try:
        yield from pool.map(_do, range(count), chunksize=_CHUNK)
    finally:
        pool.shutdown(cancel_futures=True)


def _take_on(work: Callable[[int], bytes | InputError]) -> None:
    global _work
    _work = work


def _do(row: int) -> bytes | InputError:
    return _work(row)
