"""Write what a geologist takes away: each well's CSV, LAS and PDF, and the lanes, tiles and overlays to check them."""

import filecmp
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from strataflow.cores.columns import CORNERS
from strataflow.cores.logs.cache import cached
from strataflow.cores.logs.intervals import probability_columns, rock_only
from strataflow.cores.logs.las import write_las
from strataflow.cores.logs.pictures import overlay
from strataflow.cores.logs.records import Box, by_well
from strataflow.cores.logs.settings import METRES
from strataflow.cores.logs.strip_log import write_strip_log
from strataflow.files import file_name, visible_files
from strataflow.tables import write_csv


def for_users(tiles: pd.DataFrame, unit: str) -> pd.DataFrame:
    """The columns of WELL.csv, with depths in `unit`."""
    columns = ["top", "base", "class", *probability_columns(tiles), "source", "unfamiliar", "depth_doubtful"]
    table = tiles[[*columns, "well", "path", *CORNERS]].assign(depth_unit=unit)
    return table.assign(top=table.top / METRES[unit], base=table.base / METRES[unit]).round(4)


def lanes_table(boxes: Sequence[Box]) -> pd.DataFrame:
    rows = [
        (box.photo.path, *map(int, lane), number, box.photo.well)
        for box in boxes
        for number, lane in enumerate(box.survey.lanes, 1)
    ]
    return pd.DataFrame(rows, columns=["path", *CORNERS, "lane", "well"])


def _well_files(boxes: list[Box], tiles: pd.DataFrame, unit: str, step: float) -> Iterator[tuple[str, Path]]:
    """The name and the cached copy of each file of one well."""
    well, log = boxes[0].photo.well, for_users(rock_only(tiles), unit)
    span = boxes[0].photo.top / METRES[unit], boxes[-1].photo.base / METRES[unit]
    name, demonstration = file_name(well), bool(tiles.demonstration.any())
    shown = [(box.photo.digest, box.photo.top, box.photo.base, box.survey, box.depths) for box in boxes]
    inputs = [well, shown, log.to_csv(), unit, step, demonstration]
    writers = {
        "csv": lambda path: write_csv(log, path),
        "las": lambda path: write_las(path, well, log, span, step, unit),
        "pdf": lambda path: write_strip_log(path, boxes, log, unit, demonstration),
    }
    for suffix, write in writers.items():
        yield f"{name}.{suffix}", cached(f"wells.{suffix}", __name__, inputs, write)
    for box in boxes:
        depths = f"{box.photo.top / METRES[unit]:.3f}-{box.photo.base / METRES[unit]:.3f}{unit}"
        yield f"overlays/{name}_{depths}.jpg", overlay(box, unit)


def write_wells(folder: Path, boxes: Sequence[Box], tiles: pd.DataFrame, unit: str, las_step: float) -> None:
    """Write every well's files in `folder`, and remove those of wells and photos that have gone."""
    rows_of = tiles.groupby("well").indices
    files = {
        folder / name: copy
        for well, held in tqdm(by_well(boxes).items(), "Writing logs", unit="well", disable=None)
        for name, copy in _well_files(held, tiles.iloc[rows_of.get(well, [])].reset_index(), unit, las_step)
    }
    for file in visible_files(folder):
        if file.suffix in (".csv", ".las", ".pdf", ".jpg") and file not in files:
            file.unlink()
    (folder / "overlays").mkdir(exist_ok=True)
    for file, copy in files.items():
        if not (file.exists() and filecmp.cmp(copy, file)):
            shutil.copy2(copy, file)


def log_metrics(boxes: Sequence[Box], tiles: pd.DataFrame) -> dict[str, Any]:
    rock = rock_only(tiles)
    thickness = rock.base - rock.top
    return {
        "wells": len({box.photo.well for box in boxes}),
        "photos": len(boxes),
        "photos_in_doubt": sum(bool(box.doubts) for box in boxes),
        "lanes": sum(len(box.survey.lanes) for box in boxes),
        "tiles": len(rock),
        "tiles_labelled_by_a_person": int((tiles.source == "person").sum()),
        "tiles_unfamiliar": int(rock.unfamiliar.sum()),
        "photographed_m": round(sum(box.photo.base - box.photo.top for box in boxes), 3),
        "rock_m": round(float(thickness.sum()), 3),
        "class_m": thickness[rock["class"] != ""].groupby(rock["class"]).sum().round(3).to_dict(),
        "demonstration": bool(tiles.demonstration.any()),
    }
