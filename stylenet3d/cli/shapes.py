"""The commands that need no model: `inspect` and `chairs`."""

import json
from pathlib import Path

from stylenet3d.cli.outputs import check_outputs
from stylenet3d.geometry import read_shape
from stylenet3d.synthetic import DOMAINS, chair


def inspect(file: Path, as_json: bool) -> None:
    """Print a shape's kind, bounds, and area or number of points."""
    shape = read_shape(file)
    size = {"points": len(shape.vertices)} if shape.faces is None else {"area": float(shape.face_areas.sum())}
    facts = {"kind": shape.kind, "min": shape.vertices.min(0).tolist(), "max": shape.vertices.max(0).tolist(), **size}
    print(json.dumps(facts) if as_json else "\n".join(f"{name:7}{value}" for name, value in facts.items()))


def chairs(out: Path, count: int, overwrite: bool) -> None:
    """Write twins: the two files of one name are the same chair, with and without arms."""
    plan = {out / domain / f"chair_{n:03}.obj": (n, domain) for domain in DOMAINS for n in range(count)}
    check_outputs(plan, [], overwrite)
    for path, (number, domain) in plan.items():
        chair(number, arms=domain == "armchair", series="examples", textured=True).save(path)
    print(f"Wrote {len(plan)} chairs to {out}")
