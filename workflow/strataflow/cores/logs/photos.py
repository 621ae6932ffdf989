"""A log's photos with their wells and depths, from a table or from file names. No photo is opened."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from strataflow.cores.columns import CORNERS, PATH, beside, depth_scale, origins, problems_of, read_depths
from strataflow.cores.logs.file_names import photos_by_name
from strataflow.cores.logs.records import Photo
from strataflow.cores.logs.settings import MOST_LANES, PhotoSettings
from strataflow.errors import InputError, suggest
from strataflow.tables import Column, read_table

DEEPEST_M = 15_000
_COLUMNS = [
    replace(PATH, required=False),  # asked for below, so that bad depths are named in the same breath
    Column("depth_unit", "text", ("unit", "units", "uom"), required=False),
    Column("lane_count", required=False),
]


def _from_table(settings: PhotoSettings) -> pd.DataFrame:
    table = read_depths(settings.photos, _COLUMNS, settings.columns)
    table["origin"] = origins(settings.photos, table)
    if "path" in table:
        table["file"] = [beside(settings.photos, path) for path in table.path]
    return table


def _in_metres(table: pd.DataFrame, settings: PhotoSettings) -> tuple[pd.DataFrame, list[str]]:
    """The table with its depths in metres, and the problems of its rows."""
    table = table.assign(lane_count=table.get("lane_count", np.nan))
    metres, faults = depth_scale(table, settings.depth_unit)
    faults |= {
        f"depths run down the hole from 0 to {DEEPEST_M:,} m, not from {{top:.10g}} to {{base:.10g}}": (table.top < 0)
        | (table.base * metres > DEEPEST_M),
        f"lane_count {{lane_count:g}} is not a count from 1 to {MOST_LANES}": ~table.lane_count.fillna(1).isin(
            range(1, MOST_LANES + 1)
        ),
    }
    if "file" in table:
        faults["'{path}' is not a file"] = ~table.file.map(os.path.isfile)
        faults["{path} is listed twice"] = table.file.duplicated()
    return table.assign(top=(table.top * metres).round(6), base=(table.base * metres).round(6)), problems_of(
        table, faults
    )


def _overlaps(table: pd.DataFrame) -> list[str]:
    problems = []
    deepest: dict[str, Any] = {}
    for row in table[table.top < table.base].sort_values("top").itertuples():
        above = deepest.get(row.well)
        if above and row.top < above.base - 1e-6:
            problems.append(
                f"{row.origin}: {row.top:.10g}-{row.base:.10g} m of well '{row.well}' overlaps "
                f"{above.top:.10g}-{above.base:.10g} m ({above.origin})"
            )
        if not above or row.base > above.base:
            deepest[row.well] = row
    return problems


def _clashes(wells: list[str]) -> list[str]:
    taken = [well for well in wells if well.casefold() in ("lanes", "tiles")]
    return [f"Well '{well}' would share its files with {well.casefold()}.csv. Rename it." for well in taken]


def _with_lanes(photos: list[Photo], path: Path) -> list[Photo]:
    """The photos, with the rectangles that a table like lanes.csv gives for some of them."""
    lanes = read_table(path, [PATH, *map(Column, CORNERS)])
    files = {photo.path: photo.file for photo in photos} | {photo.file: photo.file for photo in photos}
    given: dict[str, tuple] = {}
    problems = []
    for row, name, x0, y0, x1, y1 in lanes[["path", *CORNERS]].itertuples():
        if not (file := files.get(beside(path, name)) or files.get(name)):
            problems.append(f"{path}, row {row}: '{name}' is not one of the log's photos.{suggest(name, files)}")
        elif not (0 <= x0 < x1 and 0 <= y0 < y1):
            problems.append(f"{path}, row {row}: expected 0 <= x0 < x1 and 0 <= y0 < y1")
        else:
            given[file] = (*given.get(file, ()), (x0, y0, x1, y1))
    if problems:
        raise InputError(*problems)
    return [replace(photo, lanes=given.get(photo.file, ())) for photo in photos]


def list_photos(settings: PhotoSettings) -> list[Photo]:
    """The photos, well by well from the top down. Every problem with their depths is raised at once."""
    table, problems = _in_metres(
        photos_by_name(settings) if settings.photos.is_dir() else _from_table(settings), settings
    )
    if "path" not in table:
        problems.append(f"{settings.photos}: no column path, to name each row's photo. `columns` can map a heading.")
    if problems := problems + _overlaps(table) + _clashes(list(table.well.unique())):
        raise InputError(*problems)
    columns = ["path", "file", "origin", "well", "top", "base", "lane_count"]
    photos = [
        Photo(path, file, origin, well, top, base, settings.lane_count if np.isnan(count) else int(count))
        for path, file, origin, well, top, base, count in table.sort_values(["well", "top"])[columns].to_numpy()
    ]
    return _with_lanes(photos, settings.lanes) if settings.lanes else photos
