"""The options of every command but `fit`."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib.metadata import version
from pathlib import Path


def build_parser() -> ArgumentParser:
    """Each command's options are the arguments of the function of its name, in its `module`."""
    parser = ArgumentParser(prog="stylenet3d", description="Unpaired 3D shape style transfer.")
    parser.add_argument("--version", action="version", version=version("stylenet3d"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands.add_parser("fit", help="train a model from presets and flags")

    def add(name: str, module: str, summary: str, example: str) -> ArgumentParser:
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"example:\n  stylenet3d {name} {example}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        command.set_defaults(module=module)
        return command

    files = "--ckpt RUN --content chairs/ --out results/"
    transfer = add("transfer", "translate", "give shapes another domain's style", f"{files} --to armchair")
    _add_model_options(transfer)
    transfer.add_argument("--to", required=True, metavar="DOMAIN", help="the target domain")
    transfer.add_argument("--style", type=Path, metavar="FILE", help="an example of it (default: a typical style)")

    reconstruct = add("reconstruct", "translate", "redraw shapes in their own style", f"{files} --domain straight")
    _add_model_options(reconstruct)
    reconstruct.add_argument("--domain", required=True, help="the domain that the shapes belong to")

    inspect = add("inspect", "shapes", "say how a file is read", "chair.obj --json")
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument("--json", dest="as_json", action="store_true", help="print one JSON object")

    chairs = add("chairs", "shapes", "write built-in chairs that training never sees", "--out chairs/ --count 8")
    chairs.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets armchair/ and straight/")
    chairs.add_argument("--count", type=int, default=8, help="chairs, each with and without arms (default: 8)")
    chairs.add_argument("--overwrite", action="store_true", help="replace existing files")
    return parser


def _add_model_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--ckpt", type=Path, required=True, metavar="FILE_OR_RUN", help="a checkpoint, or a run's folder")
    add("--content", type=Path, required=True, metavar="FILE_OR_DIR", help="a shape, or a folder searched recursively")
    add("--out", type=Path, required=True, metavar="DIR", help="outputs keep their input's relative path and stem")
    add("--format", choices=["glb", "obj", "ply", "npy"], help="default: the input's if GLB or OBJ, and else PLY")
    add("--overwrite", action="store_true", help="replace earlier outputs")
    add("--device", default="cpu", help="a PyTorch device (default: cpu)")
