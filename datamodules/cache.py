"""Each shape is sampled once, into a memory-mapped file that later runs reuse."""

import hashlib
import json
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import platformdirs
from tqdm import tqdm

from stylenet3d.datamodules.samplers import Sampler
from stylenet3d.errors import InputError
from stylenet3d.files import replacing
from stylenet3d.geometry import Shape, find_shapes, read_shape
from stylenet3d.geometry.turns import turned

_VERSION = 2  # raise it when reading, normalising or sampling changes
_CHUNK, _SHAPES_A_WORKER = 8, 32
_work: Callable[[int], np.ndarray | InputError]  # in a worker process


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
    return ShapeSource(domain, list(files), lambda label: read(files[label]), file_stamps(files.values()))


def folder_source(domain: str, folder: Path) -> ShapeSource:
    """The shapes in a folder and below, labelled by their relative paths."""
    return file_source(domain, {path.relative_to(folder).as_posix(): path for path in find_shapes(folder)})


def file_stamps(paths: Iterable[Path]) -> str:
    """Text that changes when any of the files does."""
    statuses = {str(path): path.stat() for path in paths if path.exists()}  # reading reports a broken link
    return json.dumps({path: (s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in statuses.items()})


def cached_samples(source: ShapeSource, sampler: Sampler, folder: Path | None) -> np.ndarray:
    """What `sampler` keeps of each shape, stacked.

    Raises:
        InputError: With a line for every shape that cannot be read.
    """
    folder = folder or Path(os.environ.get("STYLENET3D_CACHE") or platformdirs.user_cache_dir("stylenet3d"))
    key = json.dumps([_VERSION, repr(sampler), source.fingerprint, list(source.labels)])
    path = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npy"
    if not path.exists():
        with replacing(path) as scratch:
            _write_samples(source, sampler, scratch)
    return np.load(path, mmap_mode="r")


def _write_samples(source: ShapeSource, sampler: Sampler, path: Path) -> None:
    count, problems = len(source.labels), []
    samples = _on_all_cores(partial(_sample, source, sampler), count)
    with path.open("wb") as file:
        for sample in tqdm(samples, f"Sampling {source.domain}", count, unit="shape", disable=None):
            if isinstance(sample, InputError):
                problems.append(str(sample))
                continue
            if not file.tell():
                header = {"descr": sample.dtype.str, "fortran_order": False, "shape": (count, *sample.shape)}
                np.lib.format.write_array_header_1_0(file, header)
            file.write(sample.tobytes())
    if problems:
        raise InputError("\n".join(problems))


def _sample(source: ShapeSource, sampler: Sampler, row: int) -> np.ndarray | InputError:
    try:
        return sampler(source.load(source.labels[row]), row)
    except InputError as problem:
        return problem


def _on_all_cores(work: Callable[[int], np.ndarray | InputError], count: int) -> Iterator[np.ndarray | InputError]:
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


def _take_on(work: Callable[[int], np.ndarray | InputError]) -> None:
    global _work
    _work = work


def _do(row: int) -> np.ndarray | InputError:
    return _work(row)
