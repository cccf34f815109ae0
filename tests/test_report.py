"""The web page, in a real browser."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from meshes import textured
from PIL import Image
from playwright.sync_api import sync_playwright

from stylenet3d.synthetic import chair

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
NAME = "<img src=x onerror=alert(1)> $title é"


def colours_in(view):
    """The shares of a view's pixels that are red, and that have the texture's blue."""
    view.page.wait_for_timeout(500)
    red, green, blue = np.asarray(Image.open(io.BytesIO(view.screenshot())).convert("RGB"), int).T
    return (red > green + 60).mean(), (blue > red + 60).mean()


@pytest.mark.skipif(BROWSER is None, reason="needs Chromium")
def test_the_page_works_offline_with_linked_views_and_highlights(run):
    textured(chair(0, True, "tests"), colour="blue").save(f"in/{NAME}.glb")
    run("transfer", "--ckpt", "chairs", "--content", "in", "--to", "straight", "--out", "out", "--report")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=["--enable-unsafe-swiftshader"])
        page, requests, errors = browser.new_page(offline=True, viewport={"width": 700, "height": 600}), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address := Path("out/report.html").absolute().as_uri())
        views, loaded = (
            page.locator("model-viewer"),
            "document.querySelectorAll('model-viewer').values().every(v => v.loaded)",
        )
        views.nth(1).evaluate("view => view.loaded || new Promise(done => view.addEventListener('load', done))")
        assert page.inner_text("h2") == f"{NAME}.glb" and page.locator("section img").count() == 0
        assert colours_in(views.first)[0] > 0.002 and colours_in(views.last)[0] == 0

        page.uncheck("input")
        while not page.evaluate(loaded):
            page.wait_for_timeout(100)
        assert colours_in(views.last)[1] > 0.02

        views.first.drag_to(views.first, target_position={"x": 20, "y": 200})
        page.wait_for_timeout(1500)
        first, last = views.evaluate_all("views => views.map(view => view.getCameraOrbit().theta)")
        assert abs(first - np.radians(34)) > 0.3 and last == pytest.approx(first, abs=0.1)
    assert not errors and all(url == address or url.startswith(("data:", "blob:")) for url in requests)


def test_view_pairs_files_by_name_and_replaces_nothing(run, chairs):
    folders = chairs / "armchair", chairs / "straight"
    for _ in range(2):
        assert run("view", *folders, "--style", chairs / "straight/6.obj").status == 0
    assert Path("view.html").read_text().count("<figcaption>") == 15 and Path("view_1.html").exists()
    assert "has no file for 2" in run("view", *folders[::-1]).error
    assert "--overwrite" in run("view", *folders, "--out", "view.html").error
