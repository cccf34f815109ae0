"""Reading SMAL's Python 2 pickles, without chumpy and without running anything that they name."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from stylenet3d.errors import InputError
from stylenet3d.geometry.skinning import BodyModel

MODEL_FILE, FAMILIES_FILE = "smal_CVPR2017.pkl", "smal_CVPR2017_data.pkl"
WHERE_TO_GET = f"register at https://smal.is.tue.mpg.de and download {MODEL_FILE} and {FAMILIES_FILE}"


def read_smal(folder: Path) -> tuple[BodyModel, np.ndarray]:
    """The body model, and the mean shape coefficients (families, S) of each family."""
    names = "v_template", "shapedirs", "posedirs", "J_regressor", "weights", "kintree_table", "f"
    template, shapes, poses, regressor, weights, tree, faces = _read_arrays(folder / MODEL_FILE, names)
    (means,) = _read_arrays(folder / FAMILIES_FILE, ("cluster_means",))
    return BodyModel(template, shapes, poses, regressor, weights, tree[0].astype(int), faces.astype(int)), means


def _read_arrays(path: Path, names: tuple[str, ...]) -> list[np.ndarray]:
    if not path.is_file():
        raise InputError(f"{path}: no such file; {WHERE_TO_GET}")
    try:
        with path.open("rb") as file:
            contents = _InertUnpickler(file, encoding="latin1").load()
        return [_array(contents[name]) for name in names]
    except Exception as error:  # a damaged or foreign file raises errors of every type
        raise InputError(f"{path}: is not a SMAL file ({type(error).__name__}: {error})") from error


class _Record:
    """Stands in for an object of chumpy or SciPy, or for a NumPy array or type, and only keeps what it is given."""

    kind = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name == "_reconstructor":  # how protocols 0 and 1 create an object
            return lambda kind, *_: kind()
        if (module, name) == ("_codecs", "encode"):  # how Python 3 writes bytes, in a file that was saved again
            return lambda text, _: text
        if module.partition(".")[0] in ("numpy", "scipy", "chumpy") or name in ("object", "set"):
            return type("Record", (_Record,), {"kind": name})
        raise pickle.UnpicklingError(f"it names {module}.{name}")


def _array(value: Any) -> np.ndarray:
    if not isinstance(value, _Record):
        return np.array([_array(item) for item in value] if isinstance(value, list | tuple) else value, float)
    if value.kind == "_reconstruct":
        *_, shape, dtype, fortran, data = value.state
        if isinstance(data, list):  # an array of objects
            return _array(data)
        data = data.encode("latin1") if isinstance(data, str) else data
        numbers = np.frombuffer(data, np.dtype(dtype.arguments[0]).newbyteorder(dtype.state[1]))
        return numbers.reshape(shape, order="F" if fortran else "C").astype(float)
    if value.kind[:3] in ("csc", "csr"):
        data, indices, pointers = (_array(value.state[key]) for key in ("data", "indices", "indptr"))
        layout = sparse.csc_array if value.kind.startswith("csc") else sparse.csr_array
        matrix = layout((data, indices.astype(int), pointers.astype(int)), value.state["_shape"])
        matrix.check_format()
        return matrix.toarray()
    return _array(value.state["x"])  # chumpy
