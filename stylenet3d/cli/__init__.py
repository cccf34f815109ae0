"""The `stylenet3d` command. Each subcommand imports what it needs when it runs, so `--help` is instant."""

import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from stylenet3d.cli.parser import build_parser
from stylenet3d.errors import InputError, ShapeWarning


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    arguments = _with_axes_joined(sys.argv[1:] if arguments is None else arguments)
    try:
        if arguments[:1] == ["fit"]:  # LightningCLI parses the rest
            from stylenet3d.cli.fit import fit

            fit(arguments[1:])
        else:
            options = vars(build_parser().parse_args(arguments))
            module, command = options.pop("module"), options.pop("command")
            with warnings.catch_warnings(action="default", category=ShapeWarning):
                warnings.showwarning = lambda message, *_: print(f"stylenet3d: note: {message}", file=sys.stderr)
                getattr(import_module(f"{__name__}.{module}"), command)(**options)
    except (InputError, OSError) as error:
        for line in str(error).splitlines():
            print(f"stylenet3d: error: {line}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _with_axes_joined(arguments: Sequence[str]) -> list[str]:
    """`--front -y` as `--front=-y`, since argparse would take the axis for a flag."""
    joined: list[str] = []
    for word in arguments:
        joined.append(
            f"{joined.pop()}={word}"
            if joined and joined[-1] in ("--up", "--front", "--data.up", "--data.front")
            else word
        )
    return joined
