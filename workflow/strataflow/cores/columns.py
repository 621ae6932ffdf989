"""What the tables of tiles, strips, beds and box photos have in common: paths of pictures, wells and depths."""

import os
from pathlib import Path

import pandas as pd

from strataflow.cores.logs.settings import METRES
from strataflow.tables import Column

PATH = Column("path", "text", ("file", "filename", "image", "photo"))
WELL = Column("well", "text", ("well_id", "well_name", "hole", "hole_id", "uwi", "borehole"))
INTERVAL = [
    WELL,
    Column("top", aliases=("depth_top", "top_depth", "from", "depth_from")),
    Column("base", aliases=("depth_base", "base_depth", "bottom", "depth_bottom", "bottom_depth", "to", "depth_to")),
]
_SPELLINGS = {"m": ("m", "metre", "metres", "meter", "meters"), "ft": ("ft", "f", "foot", "feet")}
_UNITS = {spelling: METRES[unit] for unit, spellings in _SPELLINGS.items() for spelling in spellings}


def beside(table: Path, path: str) -> str:
    """The file that a path in a table names."""
    return os.path.normpath(table.parent / path.replace("\\", "/"))


def depth_scale(table: pd.DataFrame, unit: str) -> tuple[pd.Series, dict[str, pd.Series]]:
    """Metres in each row's `depth_unit`, which is `unit` where it names none; and the rows at fault, by message."""
    named = table.get("depth_unit", pd.Series("", table.index))
    metres = named.replace("", unit).str.casefold().map(_UNITS).astype(float)
    return metres, {
        "depth_unit '{depth_unit}' is neither m nor ft": metres.isna(),
        "depth_unit is empty, and other rows mix metres and feet": (named == "") & (metres[named != ""].nunique() > 1),
        "top {top:.10g} is not above base {base:.10g}": table.base <= table.top,
    }
