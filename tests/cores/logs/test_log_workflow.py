"""One project, from photos with no labels, through the review page, to a log."""

import shutil
import subprocess

import lasio
import numpy as np
import pandas as pd
import pytest
from strataflow.config import load_config
from strataflow.cores.logs.photos import list_photos
from strataflow.cores.logs.synthetic_boxes import write_well_photos
from strataflow.examples import start_project
from strataflow.tables import write_csv

WELLS = ["100/05-27-61-01W6", '=A1,"</script><b>']
FILE = "100%2F05-27-61-01W6"


def disturbed(depths):
    return np.where(depths % 0.6 < 0.3, 0, 0.7)


def photograph(project, number, well, top):
    folder = project.folder / "data" / str(number)
    rows = write_well_photos(folder, well, top, top + 0.6, disturbed, seed=number, lanes=2, pixels_per_cm=12)
    return rows.assign(path=f"{number}/" + rows.path)


def open_review(browser, project):
    page = browser.new_page()
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.route("http*://**", lambda route: pytest.fail(f"the page asked for {route.request.url}"))
    page.goto((project.results / "logs/core/review.html").as_uri())
    return page


def save(page, project):
    with page.expect_download() as saving:
        page.keyboard.press("s")
    path = project.folder / "data/labels/core" / saving.value.suggested_filename
    saving.value.save_as(path)
    return path


def cached(project, kind):
    return {file: file.stat().st_mtime_ns for file in (project.folder / "work/cache" / kind).iterdir()}


def test_from_unlabelled_photos_to_a_log(project, browser):
    results, table = project.results / "logs/core", project.folder / "data/photos.csv"
    photos = [photograph(project, number, well, 600) for number, well in enumerate(WELLS)]
    write_csv(pd.concat(photos), table)
    project.configure(
        classifiers={"bi": {"split": {"test": 0}}},
        logs={"core": {"photos": "data/photos.csv", "layout": "right_to_left", "classifier": "bi"}},
    )
    project.run("--cores", "1")
    assert pd.read_csv(results / f"{FILE}.csv")["class"].isna().all()

    page = open_review(browser, project)
    captions = page.locator("figcaption").all_text_contents()
    assert {caption.split("  ")[0] for caption in captions} == set(WELLS)
    tops = [float(caption.split("  ")[1].split("–")[0]) for caption in captions]
    skipped = [top in (600.06, 600.48) for top in tops]
    for top, skip in zip(tops, skipped, strict=True):
        page.keyboard.press("ArrowRight" if skip else "3" if disturbed(top + 0.03) else "1")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    assert page.inner_text("#count") == f"{len(tops) - sum(skipped)} of {len(tops)} labelled."
    first_labels = save(page, project)
    saved = first_labels.read_bytes()

    # The labels train a classifier, which logs a new photo. The old photos are not looked at again.
    before = {kind: cached(project, kind) for kind in ("lanes", "features")}
    write_csv(pd.concat([*photos, photograph(project, 2, WELLS[0], 601.2)]), table)
    project.run("--cores", "1")
    for kind, files in before.items():
        assert len(cached(project, kind)) == 3
        assert cached(project, kind).items() >= files.items()
    log = pd.read_csv(results / f"{FILE}.csv")
    assert list(log.columns[:3]) == ["top", "base", "class"]
    assert list(log.source) == [
        "classifier" if top > 601 or round(top, 2) in (600.06, 600.48) else "person" for top in log.top
    ]
    assert list(log["class"]) == ["BI 3-6" if disturbed(top + 0.03) else "BI 0" for top in log.top]
    las = lasio.read(results / f"{FILE}.las")
    assert las.well.WELL.value == WELLS[0]
    assert list(np.isnan(las["CLASS"])) == [600.595 < depth < 601.195 or depth > 601.795 for depth in las.index]
    intervals = pd.read_parquet(project.folder / "work/logs/core/intervals.parquet")
    assert list(intervals.columns) == ["hole", "top", "base", "class", "p_BI 0", "p_BI 3-6"]
    assert set(intervals.hole) == set(WELLS)
    assert list(pd.read_csv(results / "lanes.csv").columns[:5]) == ["path", "x0", "y0", "x1", "y1"]
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", results / f"{FILE}.pdf", "-"], text=True)
        assert all(word in text for word in (WELLS[0], "BI 3-6", "601.8"))

    page = open_review(browser, project)
    assert page.locator("figure").count() == 10 + sum(skipped)
    assert not page.locator("canvas").first.is_visible()
    page.keyboard.press("h")
    assert page.locator("canvas").first.is_visible()
    call = page.locator(".call").first.inner_text().split(",")[0]
    for key in ("Enter", "0", "1", "ArrowLeft", "Backspace"):
        page.keyboard.press(key)
    corrections = save(page, project)
    assert list(pd.read_csv(corrections).label) == [call, "not core"]

    project.run("--delete-all-output")
    assert first_labels.read_bytes() == saved


def test_the_boxes_example_is_a_project(tmp_path, monkeypatch):
    start_project(tmp_path, "boxes")
    monkeypatch.chdir(tmp_path)
    photos = list_photos(load_config().logs["boxes"])
    assert sum(photo.base - photo.top for photo in photos) == pytest.approx(7.2)
