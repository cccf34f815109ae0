"""PCD clouds, through Open3D. It trusts a header, and fills what a cut file lacks with zeros, so both are checked."""

import re
import struct
from pathlib import Path

import numpy as np

from stylenet3d.geometry.formats.limits import CUT_SHORT, check_size
from stylenet3d.geometry.looks import as_colours
from stylenet3d.geometry.open3d_import import import_open3d
from stylenet3d.geometry.shape import Shape, with_vertex_looks


def read_pcd(path: Path) -> Shape:
    """The cloud, with its normals and colours."""
    _check_whole(path.read_bytes())
    o3d = import_open3d()
    with o3d.utility.VerbosityContextManager(o3d.utility.VerbosityLevel.Error):
        # The legacy reader gives zeros for double precision.
        read = {name: x.numpy() for name, x in o3d.t.io.read_point_cloud(str(path), format="pcd").point.items()}
    colours = as_colours(read["colors"]) if "colors" in read else None
    return with_vertex_looks(
        read.get("positions", np.zeros((0, 3))), None, normals=read.get("normals"), colours=colours
    )


def _check_whole(data: bytes) -> None:
    if not (end := re.search(rb"^DATA (\w+).*\n", data[: 2**16], re.MULTILINE)):
        raise ValueError("it has no PCD header")
    lines = data[: end.start()].decode(errors="replace").splitlines()
    header, body = {key: values for key, *values in filter(None, map(str.split, lines))}, data[end.end() :]
    count, fields = int(header["POINTS"][0]), len(header.get("FIELDS") or header["COLUMNS"])
    check_size(points=count)
    repeats, sizes = (np.array(header.get(key, [usual] * fields), int) for key, usual in (("COUNT", 1), ("SIZE", 4)))
    if end[1] == b"ascii":
        is_whole = len(body.split()) >= count * repeats.sum()
    elif end[1] == b"binary":
        is_whole = len(body) >= count * (repeats @ sizes)
    else:
        packed, unpacked = struct.unpack_from("<II", body)
        check_size(unpacked)
        is_whole = len(body) >= 8 + packed and unpacked >= count * (repeats @ sizes)
    if not is_whole:
        raise ValueError(CUT_SHORT)
