"""The `stylenet3d` command. Each subcommand imports what it needs when it runs, so `--help` is instant."""

import sys
from collections.abc import Sequence
from importlib import import_module

from stylenet3d.cli.parser import build_parser
from stylenet3d.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if arguments[:1] == ["fit"]:  # LightningCLI parses the rest
            from stylenet3d.cli.fit import fit

            fit(arguments[1:])
        else:
            options = vars(build_parser().parse_args(arguments))
            module, command = options.pop("module"), options.pop("command")
            getattr(import_module(f"{__name__}.{module}"), command)(**options)
    except (InputError, OSError) as error:
        for line in str(error).splitlines():
            print(f"stylenet3d: error: {line}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
