"""Read labelled pictures from class folders and tables, without opening any picture."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.columns import WELL
from strataflow.cores.bioturbation import class_of_label
from strataflow.cores.columns import CORNERS, PATH, Faults, beside, depth_scale, origins, problems_of, read_depths
from strataflow.cores.images import pictures_in
from strataflow.cores.settings import NOT_CORE, TileSource, names_of
from strataflow.errors import InputError, listed, suggest
from strataflow.headers import Headings
from strataflow.names import loosely
from strataflow.tables import Column, read_table

_PICTURE = [
    PATH,
    Column("split", "text", required=False),
    *(Column(name, required=False) for name in (*CORNERS, "turns")),
]
_LABELLED = [
    Column("label", "text", ("class", "bi", "lithology", "facies")),
    replace(WELL, required=False),
    Column("pixels_per_cm", required=False),
]
_DEPTH_UNIT = Column("depth_unit", "text", ("uom",), required=False)
_BED = [Column("bi", aliases=("bioturbation_index",), required=False), Column("percent", required=False)]
_SPLITS = {"": "", "train": "train", "training": "train", "test": "test"} | dict.fromkeys(
    ("val", "valid", "validation"), "validation"
)
_BLANKS = {"label": "", "well": "", "split": ""} | dict.fromkeys(
    [*CORNERS, "turns", "pixels_per_cm", "top", "base"], np.nan
)


def _class_folders(folder: Path) -> pd.DataFrame:
    """CLASS/picture, or CLASS/WELL/picture."""
    pictures = {file: file.relative_to(folder).parts for file in pictures_in(folder)}
    if loose := [parts[0] for parts in pictures.values() if len(parts) == 1]:
        raise InputError(f"{folder}: {listed(loose)} should be in a folder that is named after its class")
    if not pictures:
        raise InputError(f"{folder}: no pictures. Expected one folder of them for each class.")
    rows = [(str(file), parts[0], parts[1] if len(parts) > 2 else "") for file, parts in pictures.items()]
    table = pd.DataFrame(rows, columns=["path", "label", "well"])
    return table.assign(file=table.path, origin=table.path)


def _check(table: pd.DataFrame, faults: Faults) -> None:
    if problems := problems_of(table, faults):
        raise InputError(*problems)


def _in_cm(table: pd.DataFrame, unit: str) -> pd.DataFrame:
    """The table with its depths in centimetres, like the tiles. `unit` is for rows that name none."""
    metres, faults = depth_scale(table, unit)
    _check(table, faults)
    return table.assign(top=table.top * 100 * metres, base=table.base * 100 * metres)


def read_source(source: TileSource) -> pd.DataFrame:
    """One row a picture or rectangle: `path` as given, `file` to open, `origin` for messages, and the rest."""
    if source.path.is_dir():
        table = _class_folders(source.path)
    else:
        if source.depth_log:
            table = read_depths(source.path, [*_PICTURE, _DEPTH_UNIT], source.columns)
        else:
            table = read_table(source.path, _PICTURE + _LABELLED, source.columns)
        table["file"] = [beside(source.path, path) for path in table.path]
        table["origin"] = origins(source.path, table)
    table = table.assign(**{name: blank for name, blank in _BLANKS.items() if name not in table})
    faults = {
        "{file} is not a file": ~table.file.map(os.path.isfile),
        "split '{split}' is not train, validation or test": ~table.split.str.casefold().isin(_SPLITS),
        "give all of x0, y0, x1 and y1, or none": table[CORNERS].isna().nunique(axis=1) > 1,
        "x1 and y1 must be greater than x0 and y0": (table.x1 <= table.x0) | (table.y1 <= table.y0),
        "turns {turns:g} is not a whole number of quarter turns": table.turns % 1 > 0,
        "pixels_per_cm must be above 0": table.pixels_per_cm <= 0,
    }
    _check(table, faults)
    if source.depth_log:
        table = _in_cm(table, source.depth_unit)
    scale = table.pixels_per_cm.fillna(source.pixels_per_cm or np.nan)
    return table.assign(split=table.split.str.casefold().map(_SPLITS), pixels_per_cm=scale)


def read_depth_log(path: Path, unit: str, columns: Mapping[str, str]) -> pd.DataFrame:
    """Beds that do not overlap: well, top and base in centimetres, and either bi or percent."""
    beds = read_depths(path, [*_BED, _DEPTH_UNIT], Headings(columns, "depth_log_columns"))
    beds = _in_cm(beds.assign(origin=origins(path, beds)), unit).sort_values(["well", "top"])
    if ("bi" in beds) == ("percent" in beds):
        raise InputError(f"{path}: expected one column of values, headed either bi or percent")
    measure, most = ("bi", 6) if "bi" in beds else ("percent", 100)
    if measure == "percent" and beds.percent.max() <= 1 and (beds.percent % 1 > 0).any():
        raise InputError(
            f"{path}: no percent is above 1, so these may be fractions, as a spreadsheet stores cells that show 30%. "
            "Write them as numbers from 0 to 100."
        )
    faults = {
        "its top lies inside the bed above": beds.top < beds.groupby("well").base.shift() - 0.1,
        f"{measure} {{{measure}:g}} is not from 0 to {most}": (beds[measure] < 0) | (beds[measure] > most),
    }
    _check(beds, faults)
    return beds[["well", "top", "base", measure]].dropna()  # a bed without a value is a gap in the log


def as_classes(pictures: pd.DataFrame, classes: str | Sequence[str] | None) -> pd.Series:
    """Each label as one of the classes: a scheme's, those listed, or else the labels' own. Compared loosely."""
    stated = names_of(classes) or list(pictures.label.unique())
    spellings = {loosely(name): name for name in [NOT_CORE, *reversed(stated)]}
    named = {
        label: spellings.get(loosely(label)) or (class_of_label(label, classes) if isinstance(classes, str) else None)
        for label in pictures.label.unique()
    }
    strays = pictures[pictures.label.map(named).isna()].drop_duplicates("label")
    if len(strays):
        raise InputError(
            *(
                f"{origin}: label '{label}' is not one of the classes {listed(stated)}.{suggest(label, stated)}"
                for origin, label in zip(strays.origin, strays.label, strict=True)
            )
        )
    return pictures.label.map(named)
