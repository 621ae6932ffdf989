"""A log's photos with their wells and depths, from a table or from file names. No photo is opened."""

import logging
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from strataflow.cores.columns import INTERVAL, PATH, beside, depth_scale
from strataflow.cores.images import IMAGE_SUFFIXES
from strataflow.cores.logs.records import CORNERS, Photo
from strataflow.cores.logs.settings import PhotoSettings
from strataflow.errors import InputError, listed, suggest
from strataflow.files import file_name, visible_files
from strataflow.tables import Column, read_table

logger = logging.getLogger(__name__)

DEEPEST_M = 15_000
_COLUMNS = [
    replace(PATH, required=False),  # asked for below, so that bad depths are named in the same breath
    *INTERVAL,
    Column("depth_unit", "text", ("unit", "units", "uom"), required=False),
    Column("lane_count", required=False),
]
_DEPTH = r"\d+(?:[.,]\d+)?"
_NAME = rf"(?i)^(?P<well>.*?)[ _-]*(?<![\d.,])(?P<top>{_DEPTH}) *(?:m|ft)? *(?:[-–_]|_?to_?) *(?P<base>{_DEPTH})[ _]*(?P<unit>m|ft)?$"  # noqa: E501
_NAMED_BOX, _BARE_NUMBER = r"(?i)[ _-]*(?:box|tray)[ _(#-]*\d+\)?$", r"[ _]\d+$"


def _from_table(settings: PhotoSettings) -> pd.DataFrame:
    table = read_table(settings.photos, _COLUMNS, settings.columns)
    table["origin"] = [f"{settings.photos}, row {row}" for row in table.index]
    if "path" in table:
        table["file"] = [beside(settings.photos, path) for path in table.path]
    return table


def _wells_in(prefixes: pd.Series) -> pd.Series:
    """What comes before the depths in each name, without the box's number."""
    named, stems = prefixes.str.replace(_NAMED_BOX, "", regex=True), prefixes.str.replace(_BARE_NUMBER, "", regex=True)
    # In WELL_7_100-104 and WELL_7_104-108 the 7 repeats, so it is no box's number.
    return named.where((named != prefixes) | prefixes.duplicated().groupby(stems).transform("any"), stems)


def _from_names(settings: PhotoSettings) -> pd.DataFrame:
    folder, files = settings.photos, visible_files(settings.photos)
    if others := [file for file in files if file.suffix.casefold() not in IMAGE_SUFFIXES]:
        logger.warning("%s: not logged, since they are not pictures: %s", folder, listed(others))
    files = [file for file in files if file.suffix.casefold() in IMAGE_SUFFIXES]
    if not files:
        raise InputError(f"{folder}: no photos in this folder")
    table = pd.Series([file.stem for file in files], dtype=object).str.extract(settings.name_pattern or _NAME)
    table = table.reindex(columns=["well", "top", "base", "unit"]).astype(object).fillna("")
    depths = table[["top", "base"]].map(lambda text: pd.to_numeric(text.replace(",", "."), "coerce"))
    if (unread := depths.isna().any(axis=1)).any():
        raise InputError(
            f"{listed(file for file, bad in zip(files, unread, strict=True) if bad)}: no depths in the name. Expected "
            "names such as WELL_2403.0-2407.4m.jpg. Set `name_pattern`, or list the photos in a table."
        )
    named = table.well if settings.name_pattern else _wells_in(table.well)
    subfolders = ["".join(file.relative_to(folder).parts[:-1][:1]) for file in files]
    wells = [
        (well or subfolder if settings.name_pattern else subfolder or well) or folder.resolve().name
        for well, subfolder in zip(named, subfolders, strict=True)
    ]
    paths = [str(file) for file in files]
    return depths.assign(path=paths, file=paths, origin=paths, well=wells, depth_unit=table.unit)


def _in_metres(table: pd.DataFrame, settings: PhotoSettings) -> tuple[pd.DataFrame, list[str]]:
    """The table with its depths in metres, and the problems of its rows."""
    table = table.assign(lane_count=table.get("lane_count", np.nan))
    metres, faults = depth_scale(table, settings.depth_unit)
    faults |= {
        f"depths run down the hole from 0 to {DEEPEST_M:,} m, not from {{top:.10g}} to {{base:.10g}}": (table.top < 0)
        | (table.base * metres > DEEPEST_M),
        "lane_count {lane_count:g} is not a count": (table.lane_count % 1 > 0) | (table.lane_count < 1),
    }
    if "file" in table:
        faults["'{path}' is not a file"] = ~table.file.map(os.path.isfile)
        faults["{path} is listed twice"] = table.file.duplicated()
    problems = [
        f"{row.origin}: {words.format(**row)}" for words, rows in faults.items() for _, row in table[rows].iterrows()
    ]
    return table.assign(top=(table.top * metres).round(6), base=(table.base * metres).round(6)), problems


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
    """Wells whose files would overwrite another's, where letter case does not count."""
    taken = Counter(file_name(name).casefold() for name in ["lanes", "tiles", *wells])
    return [
        f"Well '{well}' would share its files with another well, or with lanes.csv or tiles.csv. Rename it."
        for well in wells
        if taken[file_name(well).casefold()] > 1
    ]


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
    table, problems = _in_metres(_from_names(settings) if settings.photos.is_dir() else _from_table(settings), settings)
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
