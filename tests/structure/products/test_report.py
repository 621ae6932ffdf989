import base64
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from strataflow.report import contents
from strataflow.report.contents import chapters_of
from strataflow.report.page import render
from strataflow.structure.products.model import rgb
from strataflow.structure.products.scene import MOST_TRIANGLES, STEPS, scene_of

MARKUP = '</script><b id="injected">x</b>'


def unpacked(text):
    return np.frombuffer(base64.b64decode(text), "<u2").reshape(-1, 3)


@pytest.fixture(scope="module")
def page(browser, model, tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    for folder in ("models/m/figures", "logs/core"):
        (work / folder).mkdir(parents=True)
    scene = scene_of(model, 1)
    scene["layers"][-1]["name"] = MARKUP
    (work / "models/m/scene.json").write_text(json.dumps(scene))
    Image.new("RGB", (30, 20)).save(work / "models/m/figures/section_100%2F05 #1.png")
    (work / "logs/core/007.csv").write_text("top,base,class\n10,11,<b id=injected>x</b>\n12,13,B\n13,14,B\n")
    (work / "logs/core/007.las").touch()
    (work / "logs/core/tiles.csv").write_text("top,base,class\n,,<b id=injected>not core</b>\n")
    metrics = {
        "models": {"m": {"misfits": {"contact": {"mean": 0.123456}, MARKUP: {"mean": None}}, "grid": [[1, 2], [3, 4]]}}
    }
    chapters = chapters_of(
        work, metrics, [work / "models/m/figures", work / "logs/core"], [work / "models/m/scene.json"]
    )
    (work / "report.html").write_text(render(chapters, {"seed": 7, "packages": {"numpy": MARKUP}}), encoding="utf-8")
    page = browser.new_page(offline=True)
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(error))
    page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
    page.goto((work / "report.html").as_uri())
    yield page
    page.close()


def hues_in_view(page, model):
    """How many pixels of the 3D view have each unit's hue."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    url = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))))[..., :3].reshape(-1, 3) + 1e-9
    hues = np.array([rgb(colour) for colour in model.colours.values()])
    cosines = pixels @ hues.T / np.outer(np.linalg.norm(pixels, axis=1), np.linalg.norm(hues, axis=1))
    return (cosines > 0.9995).sum(axis=0)


def test_the_page_shows_everything_offline_and_names_stay_text(page):
    assert page.locator("#injected").count() == 0
    assert page.inner_text("body").count(MARKUP) == 3
    assert "0.1235" in page.inner_text("#chapter-1") and "seed\t7" in page.inner_text("#provenance")
    assert page.locator("img").evaluate("image => image.naturalWidth") == 30
    assert page.get_attribute("figcaption a", "href") == "models/m/figures/section_100%252F05%20%231.png"
    assert "<b id=injected>x</b>" in page.text_content("#chapter-2")
    assert page.problems == []


def test_a_log_is_drawn_to_scale_with_its_gap(page):
    upper, lower = (rect.bounding_box() for rect in page.locator("rect").all())
    assert [upper["height"], lower["y"] - upper["y"], lower["height"]] == pytest.approx([100, 200, 200])


def test_the_view_turns_and_nearer_surfaces_hide_farther_ones(page, model):
    upper, lower, _ = hues_in_view(page, model)
    assert upper > 1.5 * lower > 1000
    page.locator("canvas").hover()
    page.mouse.down()
    page.locator("canvas").hover(position={"x": page.locator("canvas").bounding_box()["width"] / 2, "y": 10})
    page.mouse.up()
    upper, lower, _ = hues_in_view(page, model)  # now from below
    assert lower > 1.5 * upper
    page.get_by_label("=A1").uncheck()
    assert hues_in_view(page, model)[1] == 0


def test_a_fine_surface_is_decimated_and_stays_in_place(model, beds):
    fine = model.surfaces["=A1"].translate(-beds.low).subdivide(3, subfilter="linear")  # in single precision
    fine.points = fine.points + beds.low
    assert fine.n_cells > MOST_TRIANGLES
    (layer,) = scene_of(replace(model, surfaces={"=A1": fine}, faults={}), 1)["layers"]
    places, triangles = unpacked(layer["vertices"]) / STEPS * beds.extent, unpacked(layer["triangles"])
    assert 5000 < len(triangles) <= MOST_TRIANGLES
    assert np.abs(beds.across(places[np.abs(places[:, 1] - beds.fault) > 0.1])[:, 1]).max() < 0.01
    a, b, c = places[triangles].swapaxes(0, 1)
    assert np.linalg.norm(np.cross(b - a, c - a).sum(axis=0)) / 2 == pytest.approx(fine.area, rel=0.005)


def test_pictures_past_the_page_s_limit_are_linked(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MOST_BYTES", 1)
    (tmp_path / "logs/core").mkdir(parents=True)
    for well in "AB":
        Image.new("RGB", (30, 20)).save(tmp_path / f"logs/core/{well}.png")
    (chapter,) = chapters_of(tmp_path, {}, [tmp_path / "logs/core"], [])
    assert [file.name for file in chapter.figures] == ["A.png"]
    assert [file.link for file in chapter.files] == ["logs/core/A.png", "logs/core/B.png"]
