"""A small body model, pickled as Python 2 pickled SMAL: byte strings, chumpy arrays and old module paths."""

import pickle
import struct
import sys
import types
from typing import ClassVar
from unittest import mock

import numpy as np
import trimesh
from scipy import sparse

JOINTS, SHAPES = 5, 4


class Ch:
    __module__ = "chumpy.ch"

    def __init__(self, x):
        self.x, self._dirty_vars, self._itr = x, set(), None


class Python2Pickler(pickle._Pickler):
    """Python 2 had one type for text and bytes."""

    def save_string(self, data):
        if self.proto:
            self.write(pickle.BINSTRING + struct.pack("<i", len(data)) + data)
        else:
            self.write(pickle.STRING + repr(data)[1:].encode() + b"\n")

    dispatch: ClassVar = pickle._Pickler.dispatch | {bytes: save_string}


def write_smal(folder, protocol=2):
    """Write both files, and return their contents as plain arrays."""
    random, sphere = np.random.default_rng(0), trimesh.creation.icosphere(1)
    count = len(sphere.vertices)
    plain = {
        "v_template": np.asfortranarray(sphere.vertices * [2, 0.5, 1]),
        "shapedirs": random.normal(0, 0.05, (count, 3, SHAPES)),
        "posedirs": random.normal(0, 0.01, (count, 3, 9 * (JOINTS - 1))),
        "weights": random.dirichlet(np.ones(JOINTS), count),
        "J_regressor": random.dirichlet(np.full(count, 0.05), JOINTS).round(2),
        "kintree_table": np.array([[2**32 - 1, 0, 1, 0, 3], range(JOINTS)], np.uint32),
        "f": np.array(sphere.faces, np.uint32),
    }
    model = plain | {"shapedirs": Ch(plain["shapedirs"]), "J_regressor": sparse.csc_matrix(plain["J_regressor"])}
    families = {"cluster_means": list(random.normal(size=(5, SHAPES)))}
    folder.mkdir(exist_ok=True)
    chumpy = types.SimpleNamespace(Ch=Ch)
    with mock.patch.dict(sys.modules, {"chumpy": chumpy, "chumpy.ch": chumpy}):
        for name, contents in ("smal_CVPR2017.pkl", model | {"bs_style": b"lbs"}), ("smal_CVPR2017_data.pkl", families):
            with (folder / name).open("wb") as file:
                Python2Pickler(file, protocol).dump(contents)
            stream = (folder / name).read_bytes()
            (folder / name).write_bytes(stream.replace(b"numpy._core", b"numpy.core").replace(b"._csc\n", b".csc\n"))
    return plain | families
