"""Where outputs go. Every path is settled and checked before any file is written."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from stylenet3d.errors import InputError
from stylenet3d.geometry import find_shapes

_KEPT_SUFFIXES = {".glb": ".glb", ".gltf": ".glb", ".obj": ".obj"}


def plan_outputs(content: Path, out: Path, format: str | None) -> dict[Path, Path]:
    """The output path of each shape in `content`, a file or a folder."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file, and --out needs a folder")
    if not content.exists():
        raise InputError(f"{content}: no such file or folder")
    root, inputs = (content, find_shapes(content)) if content.is_dir() else (content.parent, [content])
    if root.resolve() in out.resolve().parents and content.is_dir():  # earlier outputs are not inputs
        inputs = [path for path in inputs if out.resolve() not in path.resolve().parents]
        if not inputs:
            raise InputError(f"{content}: holds no shapes outside {out}")

    def output(path: Path, name: str) -> Path:
        suffix = f".{format}" if format else _KEPT_SUFFIXES.get(path.suffix.lower(), ".ply")
        return out / path.parent.relative_to(root) / (name + suffix)

    # Inputs that would share an output keep their own suffix too. Many disks ignore case.
    claims = Counter(str(output(path, path.stem)).casefold() for path in inputs)
    plan = {p: output(p, p.stem if claims[str(output(p, p.stem)).casefold()] == 1 else p.name) for p in inputs}
    for path, count in Counter(plan.values()).items():
        if count > 1:
            raise InputError(f"{path}: two inputs would be written here; rename one")
    return plan


def check_outputs(outputs: Collection[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse to replace an input or, without `overwrite`, any file."""
    existing, protected = [path for path in outputs if path.exists()], set(map(_identity, inputs))
    for path in existing:
        if _identity(path) in protected:
            raise InputError(f"{path}: is an input, and inputs are never replaced; choose another --out")
    if existing and not overwrite:
        others = f" (as do {len(existing) - 1} more outputs)" if existing[1:] else ""
        raise InputError(f"{existing[0]}: already exists{others}; give --overwrite or another --out")


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else None
