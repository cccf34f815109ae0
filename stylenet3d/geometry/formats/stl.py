"""STL meshes."""

import re
from pathlib import Path

import numpy as np

from stylenet3d.geometry.formats.limits import CUT_SHORT, check_size
from stylenet3d.geometry.shape import Shape, join


def read_stl(path: Path) -> Shape:
    """All the file's solids. trimesh would pass over one that is cut short."""
    import trimesh  # slow to import, and other formats do without it

    with path.open("rb") as file:
        data = file.read()
        if len(data) == 84 + 50 * (count := int.from_bytes(data[80:84], "little")):
            check_size(triangles=count)
        elif not re.search(rb"endsolid.*\s*\Z", data[-1000:], re.IGNORECASE):
            raise ValueError(CUT_SHORT)
        file.seek(0)
        loaded = trimesh.exchange.stl.load_stl(file)
    solids = [Shape(x["vertices"], x["faces"]) for x in loaded.get("geometry", {"": loaded}).values()]
    return join(solids or [Shape(np.zeros((0, 3)))])
