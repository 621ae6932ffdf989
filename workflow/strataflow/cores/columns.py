"""What the tables of tiles, strips, beds and box photos have in common: paths of pictures, wells and depths."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from strataflow.columns import BASE, TOP, WELL
from strataflow.errors import InputError
from strataflow.names import spelled_one_way
from strataflow.settings import FOOT
from strataflow.tables import MOST_LINES, Column, read_table

PATH = Column("path", "text", ("file", "filename", "image", "photo"))
CORNERS = ["x0", "y0", "x1", "y1"]

Faults = dict[str, pd.Series]  # a mask of the rows at fault, by a message that may name their {cells}

_METRES, _FEET = ("m", "metre", "metres", "meter", "meters"), ("ft", "f", "foot", "feet")
_UNITS = dict.fromkeys(_METRES, 1.0) | dict.fromkeys(_FEET, FOOT)
_DEPTHS = [
    replace(c, aliases=(*c.aliases, *(f"{name}_{unit}" for name in (c.name, *c.aliases) for unit in ("ft", "feet"))))
    for c in (TOP, BASE)
]


def beside(table: Path, path: str) -> str:
    """The file that a path in a table names."""
    return os.path.normpath(table.parent / path.replace("\\", "/"))


def read_depths(path: Path, columns: Sequence[Column], mapping: Mapping[str, str]) -> pd.DataFrame:
    """A table of well, top, base and `columns`. A heading such as "Top (ft)" gives the rows' `depth_unit`."""
    table = read_table(path, [WELL, *_DEPTHS, *columns], mapping)
    last_words = [re.findall(r"[a-z]+", table.attrs[column.name].casefold())[1:][-1:] for column in _DEPTHS]
    stated = {"m" if word in _METRES else "ft" for words in last_words for word in words if word in _UNITS}
    if len(stated) > 1:
        raise InputError(f"{path}: the headings of top and base name different units")
    if stated:
        table["depth_unit"] = table.get("depth_unit", pd.Series("", table.index)).replace("", stated.pop())
    return table.assign(well=spelled_one_way(table.well))


def depth_scale(table: pd.DataFrame, unit: str) -> tuple[pd.Series, Faults]:
    """Metres in each row's `depth_unit`, which is `unit` where it names none; and the rows at fault."""
    named = table.get("depth_unit", pd.Series("", table.index))
    metres = named.replace("", unit).str.casefold().map(_UNITS).astype(float)
    return metres, {
        "depth_unit '{depth_unit}' is neither m nor ft": metres.isna(),
        "depth_unit is empty, and other rows mix metres and feet": (named == "") & (metres[named != ""].nunique() > 1),
        "top {top:.10g} is not above base {base:.10g}": table.base <= table.top,
    }


def origins(path: Path, table: pd.DataFrame) -> list[str]:
    """Where each row was read, for messages."""
    return [f"{path}, row {row}" for row in table.index]


def problems_of(table: pd.DataFrame, faults: Faults) -> list[str]:
    """A line for each row at fault, which begins with its `origin`. A long list is cut short."""
    lines = []
    for words, rows in faults.items():
        wrong = table[rows]
        lines += [f"{row.origin}: {words.format(**row)}" for _, row in wrong.iloc[:MOST_LINES].iterrows()]
        if len(wrong) > MOST_LINES:
            lines.append(f"{wrong.origin.iloc[MOST_LINES]} and {len(wrong) - MOST_LINES - 1} more: the same")
    return lines
