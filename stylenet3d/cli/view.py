"""`view`."""

from pathlib import Path

from stylenet3d.cli.outputs import check_outputs
from stylenet3d.errors import InputError
from stylenet3d.files import first_free
from stylenet3d.geometry import read_shape
from stylenet3d.geometry.reading import files_by_name
from stylenet3d.report import ReportPage


def view(content: Path, result: Path | None, style: Path | None, out: Path | None, overwrite: bool) -> None:
    """Write a page of a file, or of a folder's files, each beside the result of its name."""
    contents, results = files_by_name(content), files_by_name(result) if result else {}
    if result and content.is_file() and result.is_file():
        results = dict.fromkeys(contents, result)
    if result and (missing := [name for name in contents if name not in results]):
        raise InputError(f"{result}: has no file for {len(missing)} of the inputs, such as {missing[0]}")
    out = (
        first_free(Path("view.html")) if out is None else out if out.suffix and not out.is_dir() else out / "view.html"
    )
    check_outputs([out], [*contents.values(), *results.values(), *filter(None, [style])], overwrite)
    page, example = ReportPage(content.name or "shapes"), read_shape(style) if style else None
    for name, path in contents.items():
        page.add(name, read_shape(path), example, [read_shape(results[name])] if result else [])
    page.save(out)
    print(f"Wrote {out}")
