"""`walk`."""

from pathlib import Path

from stylenet3d.cli.outputs import check_outputs
from stylenet3d.files import replacing
from stylenet3d.geometry import read_shape
from stylenet3d.geometry.render import RESULT_COLOUR, render, render_rows
from stylenet3d.loading import load

_FRAME_MILLISECONDS = 160


def walk(
    ckpt: Path,
    device: str,
    content: list[Path],
    style: list[Path],
    to: str,
    steps: int,
    out: Path,
    format: str,
    overwrite: bool,
) -> None:
    """Write the steps as meshes, side by side in `strip.png`, and there and back in `walk.gif`."""
    meshes, strip, animation = (
        [out / f"step_{n:03}.{format}" for n in range(steps)],
        out / "strip.png",
        out / "walk.gif",
    )
    check_outputs([*meshes, strip, animation], [*content, *style], overwrite)
    contents = [read_shape(path) for path in content]
    shapes = load(ckpt, device).walk(contents, to, style, steps)
    for shape, path in zip(shapes, meshes, strict=True):
        shape.save(path)

    drawn = [shape.normalised(like=contents[0]) for shape in shapes]
    with replacing(strip) as scratch:
        render_rows([(to, drawn, RESULT_COLOUR)]).save(scratch)
    first, *rest = (render(shape, 384, RESULT_COLOUR) for shape in drawn)
    with replacing(animation) as scratch:
        first.save(scratch, save_all=True, append_images=rest + rest[-2::-1], duration=_FRAME_MILLISECONDS, loop=0)
    print(f"Wrote {steps} shapes, {strip.name} and {animation.name} to {out}")
