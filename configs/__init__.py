"""The presets and overlays, which are found by their bare names."""

from pathlib import Path

from stylenet3d.errors import InputError

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    """The file names of all presets and overlays."""
    return sorted(path.name for path in _FOLDER.glob("*.yaml") if path.name != "sweep.yaml")


def find(name: str) -> Path:
    """The file at `name` if there is one, and else the preset of that name, with or without `.yaml`."""
    for spelling in name, f"{name}.yaml":
        if (path := Path(spelling).expanduser()).is_file():
            return path
        if spelling in names():
            return _FOLDER / spelling
    raise InputError(f"{name}: no such file or preset; the presets are {', '.join(names())}")
