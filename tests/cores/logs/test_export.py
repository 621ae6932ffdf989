import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from strataflow.cores.logs.calls import tiles_of
from strataflow.cores.logs.export import write_wells
from strataflow.cores.logs.intervals import logged_tiles, read_labels
from strataflow.cores.logs.records import Box, Photo, Survey


@pytest.fixture(autouse=True)
def tray(tmp_path, monkeypatch):
    """One lane that lies with its top, which is red, at the left. The rest is green."""
    monkeypatch.chdir(tmp_path)
    picture = np.full((60, 600, 3), (0, 255, 0), np.uint8)
    picture[:, :300] = (255, 0, 0)
    Image.fromarray(picture).save("tray.png")
    Path("logs").mkdir()


def write(wells, unit="m"):
    survey = Survey((600, 60), -1, ((0, 0, 600, 60),), ((0, 0, 600),))
    photos = [Photo("tray.png", "tray.png", "", well, 30.48, 31.0896) for well in wells]
    boxes = [Box(photo, survey, ((30.48, 31.0896),), "fixed", 10) for photo in photos]
    calls = pd.concat([tiles_of(box, 6) for box in boxes], ignore_index=True).assign(p_sand=1.0, demonstration=False)
    write_wells(Path("logs"), boxes, logged_tiles(calls, read_labels([], None, []), []), unit, 0.1)
    return sorted(file.name for file in Path("logs").rglob("*.*"))


def test_a_well_that_goes_takes_its_files_and_names_stay_in_the_folder():
    assert len(write(["007", "../x"])) == 8
    assert write(["007"], "ft") == ["007.csv", "007.las", "007.pdf", "007_100.000-102.000ft.jpg"]
    log = pd.read_csv("logs/007.csv", dtype={"well": str})
    assert log.top.to_numpy() == pytest.approx(100 + 0.2 * np.arange(10), abs=1e-3)
    assert set(log.well) == {"007"}


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="poppler is not installed")
def test_the_strip_log_shows_the_photo_with_its_top_up():
    write(["A"])
    subprocess.run(["pdftoppm", "-png", "-singlefile", "-r", "72", "logs/A.pdf", "page"], check=True)
    page = np.asarray(Image.open("page.png")).astype(int)
    red, green = (np.flatnonzero((np.abs(page - colour).max(2) < 9).any(1)) for colour in ((255, 0, 0), (0, 255, 0)))
    assert red.max() < green.min()
    assert len(red) == pytest.approx(len(green), abs=3)
