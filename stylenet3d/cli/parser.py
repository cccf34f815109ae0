"""The options of every command but `fit`."""

from argparse import ArgumentParser, BooleanOptionalAction, RawDescriptionHelpFormatter
from importlib.metadata import version
from pathlib import Path

_FORMATS = ("glb", "obj", "ply", "npy")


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
    _add_model_options(transfer, needs_checkpoint=False)
    add_psnet = transfer.add_argument_group("PSNet, which needs --style, and neither --ckpt nor --to").add_argument
    add_psnet("--method", choices=["psnet"], help="optimise each shape towards --style, a shape or a picture")
    add_psnet("--geometry-weight", type=float, metavar="W", help="of the style's proportions (default: 10)")
    add_psnet("--colour-weight", type=float, metavar="W", help="of its colours (default: 100)")
    transfer.add_argument("--to", metavar="DOMAIN", help="the target domain")
    transfer.add_argument("--style", type=Path, metavar="FILE", help="an example of it (default: a typical style)")
    transfer.add_argument("--strength", type=float, default=1.0, help="of a deformation, from 0 to 1 (default: 1)")
    transfer.add_argument(
        "--report", nargs="?", const=True, type=Path, metavar="FILE", help="also write a web page (OUT/report.html)"
    )
    transfer.add_argument("--samples", type=int, metavar="N", help="write N variants, under OUT/0/, OUT/1/ and so on")
    transfer.add_argument("--seed", type=int, default=0, help="chooses the variants (default: 0)")
    transfer.add_argument(
        "--noise",
        type=float,
        metavar="SIGMA",
        help="vary the style code by noise (default: draw from the model's prior)",
    )

    reconstruct = add("reconstruct", "translate", "redraw shapes in their own style", f"{files} --domain straight")
    _add_model_options(reconstruct)
    reconstruct.add_argument("--domain", required=True, help="the domain that the shapes belong to")

    example = "--ckpt RUN --coarse chair.obj --fine table.obj --out mixed/"
    mix = add("mix", "translate", "join one shape's coarse code to another's fine code", example)
    _add_model_options(mix, content_flags=("--coarse", "--content"))
    mix.add_argument("--fine", "--style", type=Path, required=True, metavar="FILE", help="the shape that gives detail")

    example = "--ckpt RUN --source short/ --target tall/ --content tables/ --out taller/"
    shift = add("shift", "translate", "move shapes' codes by the difference of two folders' means", example)
    _add_model_options(shift)
    shift.add_argument("--source", type=Path, required=True, metavar="DIR", help="shapes without the wanted trait")
    shift.add_argument("--target", type=Path, required=True, metavar="DIR", help="shapes with it")
    shift.add_argument("--strength", type=float, default=1.0, help="multiplies the difference (default: 1)")

    example = "--ckpt RUN --content chair.obj --to table --out nearest/"
    _add_retrieve_options(add("retrieve", "retrieve", "find the training shapes nearest to a result", example))

    example = "--ckpt RUN --content chair.obj --style one.obj other.obj --to armchair --out walk/"
    _add_walk_options(add("walk", "walk", "pass from one content or style to another", example))

    view = add("view", "view", "write a web page that shows shapes and what changed", "chair.glb results/chair.glb")
    view.add_argument("content", type=Path, metavar="CONTENT", help="a shape, or a folder")
    view.add_argument("result", type=Path, nargs="?", metavar="RESULT", help="its result, or a folder of them")
    view.add_argument("--style", type=Path, metavar="FILE", help="a style example to show between them")
    view.add_argument("--out", type=Path, metavar="FILE", help="the page (default: a new view.html)")
    view.add_argument("--overwrite", action="store_true", help="replace that file")

    example = "--ckpt RUN --ckpt OTHER_RUN --test test/armchair test/straight"
    _add_evaluate_options(add("evaluate", "evaluate", "score checkpoints, or any program's results", example))

    example = "--out tables/ --pairs chairs -- --config my_data.yaml --config cpu.yaml --data.a DIR --data.b DIR"
    _add_tables_options(add("tables", "tables", "train and score the models of the 3DSNet paper's tables", example))

    example = "--train train/armchair train/straight --test test/armchair test/straight --runs runs/ --out page/"
    _add_compare_options(add("compare", "compare", "train, score, time and picture every method alike", example))

    inspect = add("inspect", "shapes", "say how a file is read", "chair.obj --json")
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument("--json", dest="as_json", action="store_true", help="print one JSON object")

    chairs = add("chairs", "shapes", "write built-in chairs that training never sees", "--out chairs/ --count 8")
    chairs.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets armchair/ and straight/")
    chairs.add_argument("--count", type=int, default=8, help="chairs, each with and without arms (default: 8)")
    chairs.add_argument("--overwrite", action="store_true", help="replace existing files")
    return parser


def _add_model_options(
    command: ArgumentParser, needs_checkpoint: bool = True, content_flags: tuple[str, ...] = ("--content",)
) -> None:
    add = command.add_argument
    _add_checkpoint_options(command, needs_checkpoint)
    searched = "a shape, or a folder searched recursively"
    add(*content_flags, dest="content", type=Path, required=True, metavar="FILE_OR_DIR", help=searched)
    add("--out", type=Path, required=True, metavar="DIR", help="outputs keep their input's relative path and stem")
    add("--format", choices=_FORMATS, help="default: the input's if GLB or OBJ and the result a mesh, and else PLY")
    add("--up", metavar="AXIS", help="the contents' upward axis: x, y, z, -x, -y or -z (default: found for each)")
    add("--front", metavar="AXIS", help="the axis that they face along (default: found for each)")


def _add_checkpoint_options(command: ArgumentParser, required: bool = True) -> None:
    add = command.add_argument
    add("--ckpt", type=Path, required=required, metavar="FILE_OR_RUN", help="a checkpoint, a run's folder, or chairs")
    add("--device", default="cpu", help="a PyTorch device (default: cpu)")
    add("--overwrite", action="store_true", help="replace earlier outputs")


def _add_walk_options(command: ArgumentParser) -> None:
    add = command.add_argument
    _add_checkpoint_options(command)
    add("--content", type=Path, action="extend", nargs="+", required=True, metavar="FILE", help="one shape, or two")
    add("--style", type=Path, action="extend", nargs="+", default=[], metavar="FILE", help="no example, one, or two")
    add("--to", "--domain", required=True, metavar="DOMAIN", help="the domain of every step")
    add("--steps", type=int, default=8, help="shapes, both ends included (default: 8)")
    add("--out", type=Path, required=True, metavar="DIR", help="gets the meshes, strip.png and walk.gif")
    add("--format", choices=_FORMATS, default="glb", help="default: glb")


def _add_retrieve_options(command: ArgumentParser) -> None:
    add = command.add_argument
    _add_checkpoint_options(command, required=False)
    add("--content", type=Path, required=True, metavar="FILE", help="a shape")
    either = command.add_mutually_exclusive_group().add_argument
    either("--to", metavar="DOMAIN", help="translate it to this domain first, and search that")
    either("--domain", help="search this domain for the shape as it is")
    add("--train", type=Path, metavar="DIR", help="the shapes to search (default: the run's training shapes)")
    add("--count", type=int, default=5, help="default: 5")
    add("--out", type=Path, required=True, metavar="DIR", help="gets nearest.png and nearest.json")


def _add_scoring_options(command: ArgumentParser, needs_test: bool = False) -> None:
    add = command.add_argument
    default = " (default: the held-out ones)" * (not needs_test)
    add("--test", type=Path, nargs=2, required=needs_test, metavar="DIR", help=f"each domain's test shapes{default}")
    add("--backbone", type=Path, metavar="FILE_OR_RUN", help="for 3D-LPIPS (default: the shipped one)")
    add("--limit", type=int, metavar="N", help="the most shapes of each domain (default: 100)")
    add("--samples", type=int, metavar="N", help="variants for diversity; 0 leaves it out (default: 7, or 21 pairs)")
    add("--device", help="a PyTorch device for the models (default: cpu)")


def _add_evaluate_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--ckpt", type=Path, action="append", metavar="FILE_OR_RUN", help="a model to score; may be repeated")
    _add_scoring_options(command)
    add("--noise", type=float, metavar="SIGMA", help="noise on style codes, for diversity (default: 0.1)")
    add(
        "--papers",
        action=BooleanOptionalAction,
        help="add CD and EMD as in CPT's paper (default: for CPT, LOGAN, UNIST)",
    )
    add("--train", type=Path, nargs=2, metavar="DIR", help="each domain's training shapes (default: the run's)")
    add("--out", "--json", type=Path, metavar="FILE", help="the JSON file (default: a new evaluation.json)")
    add("--overwrite", action="store_true", help="replace that file")
    add = command.add_argument_group("another program's files, paired by relative path and stem").add_argument
    add("--content", type=Path, metavar="DIR", help="its inputs")
    add("--results", type=Path, metavar="DIR", help="its outputs, in their inputs' coordinates")
    add("--styles", "--style", type=Path, metavar="FILE_OR_DIR", help="the style examples that it was given")
    add("--reconstructions", type=Path, metavar="DIR", help="its reconstructions of the inputs")
    add("--twins", type=Path, metavar="DIR", help="the right answers")


def _add_tables_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="gets the runs, their scores and tables.md")
    add("--pairs", nargs="+", choices=["chairs", "planes", "animals"], default=["chairs"], help="default: chairs")
    for flag, choices in (
        ("--decoders", ["atlasnet", "meshflow"]),
        ("--variants", ["adanorm", "no_cycle", "full", "multimodal"]),
    ):
        add(flag, nargs="+", choices=choices, default=choices, help="default: all")
    _add_scoring_options(command)
    add("fit_arguments", nargs="*", metavar="-- FIT_ARGUMENT", help="overlays and flags for every run")


def _add_compare_options(command: ArgumentParser) -> None:
    add, methods = command.add_argument, ["edit", "lean", "atlasnet", "meshflow", "cpt", "logan", "unist"]
    add("--train", type=Path, nargs=2, required=True, metavar="DIR", help="each domain's training shapes")
    _add_scoring_options(command, needs_test=True)
    add("--pictured", type=Path, nargs=2, metavar="DIR", help="each domain's shapes to draw (default: test shapes)")
    add("--methods", nargs="+", choices=methods, default=methods, help="those that train (default: all)")
    add("--runs", type=Path, required=True, metavar="DIR", help="has a folder for each method; runs there are reused")
    add("--out", type=Path, required=True, metavar="DIR", help="gets comparison.md, .png and .json")
    add("--overwrite", action="store_true", help="replace those files")
    add("fit_arguments", nargs="*", metavar="-- FIT_ARGUMENT", help="overlays and flags for every run")
