"""A self-contained web page of shapes, drawn by Google's <model-viewer> 4.4.0 (Apache 2.0), which lies beside this."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from string import Template

from stylenet3d.geometry.formats.glb import encode_glb
from stylenet3d.geometry.render import as_mesh
from stylenet3d.geometry.shape import Shape


@dataclass(frozen=True)
class View:
    """A `shape` that lies in the unit ball and, to show in its place, the same with its changes `highlighted`."""

    caption: str
    shape: Shape
    highlighted: Shape | None = None


def row(heading: str, views: Sequence[View]) -> str:
    """The markup of views that turn together."""
    figures = []
    for view in views:
        shapes = {"plain": view.shape, "highlighted": view.highlighted}
        sources = " ".join(f'data-{name}="{_data_url(shape)}"' for name, shape in shapes.items() if shape)
        caption = escape(view.caption)
        figures.append(f"<figure {sources}><figcaption>{caption}</figcaption></figure>")
    return f"<section><h2>{escape(heading)}</h2><div>{''.join(figures)}</div></section>"


def page(title: str, rows: Iterable[str]) -> str:
    """A page of `rows` that loads nothing from anywhere."""
    template, library = (files(__name__).joinpath(x).read_text("utf-8") for x in ("page.html", "model-viewer.min.js"))
    return Template(template).substitute(title=escape(title), rows="\n".join(rows), library=library)


def _data_url(shape: Shape) -> str:
    return "data:model/gltf-binary;base64," + base64.b64encode(encode_glb(as_mesh(shape))).decode()
