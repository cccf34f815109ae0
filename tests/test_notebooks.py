"""The notebooks run, on a tiny model."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.name)
def test_a_notebook_runs_and_shows_shapes_inline(path, multimodal, monkeypatch):
    monkeypatch.setenv("STYLENET3D_RUN", str(multimodal))
    notebook = NotebookClient(nbformat.read(path, as_version=4), timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("<iframe srcdoc" in output.get("data", {}).get("text/html", "") for output in outputs) >= 2
