"""`retrieve`."""

import json
from pathlib import Path

from stylenet3d.cli.outputs import check_outputs
from stylenet3d.errors import InputError
from stylenet3d.evaluation import retrieval
from stylenet3d.evaluation.report import markdown_table
from stylenet3d.files import replacing
from stylenet3d.geometry import read_shape
from stylenet3d.geometry.render import INPUT_COLOUR, RESULT_COLOUR, render_rows
from stylenet3d.loading import load


def retrieve(
    ckpt: Path | None,
    device: str,
    content: Path,
    to: str | None,
    domain: str | None,
    train: Path | None,
    count: int,
    out: Path,
    overwrite: bool,
) -> None:
    """Print the training shapes nearest to a shape or to its translation, and write them as a list and a picture."""
    among, domain = train or ckpt, to or domain
    if among is None or (to and not ckpt) or not (train or domain):
        raise InputError("retrieve needs --ckpt with --to or --domain, or else --train")
    listing, picture = out / "nearest.json", out / "nearest.png"
    check_outputs([listing, picture], [content], overwrite)
    query = read_shape(content)
    rows = [(content.name, [query.normalised()], INPUT_COLOUR)]
    if ckpt:
        query = (model := load(ckpt, device)).upright(query)
        if to:
            query = model.transfer(query, to, up="y", front="z")
            rows.append((f"as {to}", [query.normalised()], RESULT_COLOUR))
    found = retrieval.retrieve(query, among, None if train else domain, count)

    print(markdown_table(["training shape", "EMD x 100"], [[each.label, f"{100 * each.emd:.2f}"] for each in found]))
    with replacing(listing) as scratch:
        scratch.write_text(json.dumps([{"label": each.label, "emd": each.emd} for each in found], indent=1))
    caption = f"nearest training shapes, at EMD x 100 of {', '.join(f'{100 * each.emd:.1f}' for each in found)}"
    with replacing(picture) as scratch:
        render_rows([*rows, (caption, [each.shape.normalised() for each in found], INPUT_COLOUR)]).save(scratch)
    print(f"Wrote {listing} and {picture}")
