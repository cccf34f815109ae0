"""Finding shapes, and turning files and arrays into shapes that a model can use."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from stylenet3d.errors import InputError
from stylenet3d.geometry.formats import READERS, TABLE_SUFFIXES, check_label
from stylenet3d.geometry.formats.arrays import points_of_array
from stylenet3d.geometry.formats.limits import check_size
from stylenet3d.geometry.shape import Shape

ShapeLike = Shape | str | os.PathLike[str] | ArrayLike
ShapeSet = str | os.PathLike[str] | Iterable[ShapeLike]


def as_shape(source: ShapeLike) -> Shape:
    """A checked shape from a file, from an array or tensor of points (N, 3), or from a `Shape`."""
    if isinstance(source, str | os.PathLike):
        return read_shape(source)
    try:
        if isinstance(source, Shape):
            return _usable(source)
        # NumPy cannot read a tensor that is on a GPU or has a gradient.
        array = source.detach().cpu().double().numpy() if hasattr(source, "detach") else np.asarray(source)
        return _usable(points_of_array(array))
    except ValueError as error:
        raise InputError(f"the given shape: {error}") from error


def read_shape(path: str | os.PathLike[str]) -> Shape:
    """The mesh or cloud in a file, less any points that are not finite and any vertices that no face uses.

    Raises:
        InputError: With one line that names the file and the cause.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"{path}: {'is a folder, not a file' if path.is_dir() else 'no such file'}")
    if path.suffix.lower() not in READERS:
        raise InputError(f"{path}: unknown format; these are read: {' '.join(READERS)}")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")
    try:
        check_size(path.stat().st_size)
        check_label(path)
        shape = READERS[path.suffix.lower()](path)
    except Exception as error:  # the parsers raise errors of every type on a damaged file
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path}: cannot be read as {path.suffix[1:].upper()}: {cause}") from error
    try:
        return replace(_usable(shape), file=path)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def find_shapes(folder: Path) -> list[Path]:
    """The shape files in `folder` and below, sorted. Hidden files and folders are passed over.

    TXT and CSV files count only where there is nothing else, since beside models they are notes and credits.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: {'is a file, not a folder' if folder.exists() else 'no such folder'}")
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        visited.add(Path(parent).resolve())
        folders[:] = sorted(n for n in folders if n[0] != "." and Path(parent, n).resolve() not in visited)
        found += [Path(parent, name) for name in names if name[0] != "." and Path(name).suffix.lower() in READERS]
    if not found:
        raise InputError(f"{folder}: holds no shapes; these are read: {' '.join(READERS)}")
    return sorted([path for path in found if path.suffix.lower() not in TABLE_SUFFIXES] or found)


def shape_files(file_or_folder: str | os.PathLike[str]) -> list[Path]:
    """One file, or the shapes in a folder."""
    return [path] if (path := Path(file_or_folder).expanduser()).is_file() else find_shapes(path)


def files_by_name(folder: Path) -> dict[str, Path]:
    """A folder's shapes, by relative path without the suffix, in order."""
    paths = shape_files(folder := folder.expanduser())
    names = [path.stem if path == folder else path.relative_to(folder).with_suffix("").as_posix() for path in paths]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{folder / name}: {count} files have this name, so they cannot be paired by it")
    return dict(sorted(zip(names, paths, strict=True)))


def _usable(shape: Shape) -> Shape:
    check_size(triangles=0 if shape.faces is None else len(shape.faces), points=len(shape.vertices))
    finite = np.isfinite(shape.vertices).all(1)
    if shape.faces is None:
        cloud = shape if finite.all() else shape.take(finite)
        if not len(cloud.vertices):
            raise ValueError("holds no faces and no finite points")
        if cloud.bounding_ball[1] == 0:
            raise ValueError("all its points lie in one place")
        return cloud
    if not len(shape.faces):
        raise ValueError("its faces have no area")
    if shape.faces.min() < 0 or shape.faces.max() >= len(finite):
        raise ValueError("a face uses a vertex that does not exist")
    used = np.zeros(len(finite), bool)
    used[shape.faces] = True
    if not finite[used].all():
        raise ValueError("a face has a vertex that is not a finite number")
    mesh = shape if used.all() else shape.take(np.arange(len(shape.faces)))
    if not mesh.face_areas.any():
        raise ValueError("its faces have no area")
    return mesh
