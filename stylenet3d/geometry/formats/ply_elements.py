"""The tables in a PLY file.

No library under a permissive licence reads them all: trimesh refuses binary files that mix polygon sizes, as Blender's
do, and both it and Open3D return part of a cut file.
"""

import re
import struct
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stylenet3d.geometry.formats.limits import CUT_SHORT, check_size

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}

# A property's name, the type of its values and, if it is a list, the type of its length.
Properties = list[tuple[str, np.dtype, np.dtype | None]]


@dataclass
class Table:
    """Each property's values, one row after another, and for each list the lengths (rows,)."""

    values: dict[str, np.ndarray]
    lengths: dict[str, np.ndarray]


def read_tables(data: bytes) -> tuple[str, dict[str, Table]]:
    """The header's text, and the tables by name."""
    if not (match := re.match(rb"(?:\xef\xbb\xbf)?\s*ply\s.*?end_header[ \t]*(?:\r?\n|\r)", data[: 2**20], re.DOTALL)):
        raise ValueError("it has no PLY header")
    header, position = match[0].decode(errors="replace"), match.end()
    order: Literal["<", ">"] = ">" if "format binary_big_endian" in header else "<"
    elements: list[tuple[str, int, Properties]] = []
    for keyword, *words in filter(None, map(str.split, header.splitlines())):
        if keyword == "element":
            elements.append((words[0], int(words[1]), []))
            check_size(**{"triangles" if words[0] == "face" else "points": int(words[1])})
        elif keyword == "property":
            types = [np.dtype(_TYPES.get(word, word)).newbyteorder(order) for word in words[:-1] if word != "list"]
            elements[-1][2].append((words[-1], types[-1], types[0] if words[0] == "list" else None))

    body: bytes | memoryview = data
    if is_text := "format ascii" in header:  # as binary in which everything is a double
        body, position = np.fromstring(data[position:], sep=" ").data.cast("B"), 0
    tables = {}
    for name, count, properties in elements:
        stored = [(key, np.dtype(float), length and np.dtype(float)) for key, _, length in properties]
        if count and properties:
            tables[name], position = _read_table(body, position, count, stored if is_text else properties)
            for key, kind, _ in properties:
                if is_text and kind.kind != "f":
                    tables[name].values[key] = tables[name].values[key].astype(kind)
    return header, tables


def _read_table(body: bytes | memoryview, start: int, count: int, properties: Properties) -> tuple[Table, int]:
    """The table at `start`, and its end. It is one NumPy view if every row is laid out as the first is."""
    first, end = _walk_rows(body, start, 1, properties)
    if start + count * (end - start) <= len(body):
        fields: list[tuple] = []
        for name, kind, length in properties:
            fields += [(f"{name} length", length)] * bool(length) + [(name, kind, len(first.values[name]))]
        rows = np.frombuffer(body, fields, count, start)
        lengths = {name: rows[f"{name} length"].astype(int) for name in first.lengths}
        if all((own == own[0]).all() for own in lengths.values()):
            return Table({name: rows[name].ravel() for name in first.values}, lengths), start + rows.nbytes
    if not first.lengths or start + count > len(body):
        raise ValueError(CUT_SHORT)
    return _walk_rows(body, start, count, properties)


def _walk_rows(body: bytes | memoryview, position: int, count: int, properties: Properties) -> tuple[Table, int]:
    columns = [
        (bytearray(), list[int](), kind.itemsize, length and struct.Struct(length.str[0].strip("|") + length.char))
        for _, kind, length in properties
    ]
    for _ in range(count):
        for values, lengths, size, length in columns:
            if length is not None and position + length.size <= len(body):
                lengths.append(int(length.unpack_from(body, position)[0]))
                position, size = position + length.size, size * lengths[-1]
            elif length is not None:
                raise ValueError(CUT_SHORT)
            if not 0 <= size <= len(body) - position:
                raise ValueError(CUT_SHORT)
            values += body[position : position + size]
            position += size
    table = Table({}, {})
    for (name, kind, is_list), (values, lengths, *_) in zip(properties, columns, strict=True):
        table.values[name] = np.frombuffer(values, kind)
        table.lengths |= {name: np.array(lengths)} if is_list else {}
    return table, position
