"""Read labelled pictures from class folders and tables, without opening any picture."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.cores.bioturbation import class_of_label
from strataflow.cores.columns import INTERVAL, PATH, WELL, beside, depth_scale
from strataflow.cores.images import IMAGE_SUFFIXES
from strataflow.cores.settings import NOT_CORE, SCHEMES, TileSource
from strataflow.errors import InputError, listed, suggest
from strataflow.files import visible_files
from strataflow.names import loosely
from strataflow.tables import Column, read_table, row_problems

logger = logging.getLogger(__name__)

BOX = ["x0", "y0", "x1", "y1"]
_PICTURE = [
    PATH,
    Column("split", "text", required=False),
    *(Column(name, required=False) for name in (*BOX, "turns")),
]
_LABELLED = [
    Column("label", "text", ("class", "bi", "lithology", "facies")),
    replace(WELL, required=False),
    Column("pixels_per_cm", required=False),
]
_INTERVAL = [*INTERVAL, Column("depth_unit", "text", ("uom",), required=False)]
_BED = [Column("bi", aliases=("bioturbation_index",), required=False), Column("percent", required=False)]
_SPLITS = {"": "", "train": "train", "training": "train", "test": "test"} | dict.fromkeys(
    ("val", "valid", "validation"), "validation"
)
_BLANKS = {"label": "", "well": "", "split": ""} | dict.fromkeys(
    [*BOX, "turns", "pixels_per_cm", "top", "base"], np.nan
)


def _class_folders(folder: Path) -> pd.DataFrame:
    """CLASS/picture, or CLASS/WELL/picture."""
    files = visible_files(folder)
    if others := [file for file in files if file.suffix.casefold() not in IMAGE_SUFFIXES]:
        logger.warning(
            "%s: not read, since they are not %s: %s", folder, listed(sorted(IMAGE_SUFFIXES)), listed(others)
        )
    pictures = {file: file.relative_to(folder).parts for file in files if file.suffix.casefold() in IMAGE_SUFFIXES}
    if loose := [parts[0] for parts in pictures.values() if len(parts) == 1]:
        raise InputError(f"{folder}: {listed(loose)} should be in a folder that is named after its class")
    if not pictures:
        raise InputError(f"{folder}: no pictures. Expected one folder of them for each class.")
    rows = [(str(file), parts[0], parts[1] if len(parts) > 2 else "") for file, parts in pictures.items()]
    table = pd.DataFrame(rows, columns=["path", "label", "well"])
    return table.assign(file=table.path, origin=table.path)


def _check(path: Path, table: pd.DataFrame, faults: dict[str, pd.Series]) -> None:
    """Stop if any row has one of the `faults`, whose words may name the row's {cells}."""
    problems = [
        line
        for words, rows in faults.items()
        for line in row_problems(path, pd.Series({n: words.format(**row) for n, row in table[rows].iterrows()}))
    ]
    if problems:
        raise InputError(*problems)


def _in_cm(path: Path, table: pd.DataFrame, unit: str) -> pd.DataFrame:
    """The table with its depths in centimetres, like the tiles. `unit` is for rows that name none."""
    metres, faults = depth_scale(table, unit)
    _check(path, table, faults)
    return table.assign(top=table.top * 100 * metres, base=table.base * 100 * metres)


def read_source(source: TileSource) -> pd.DataFrame:
    """One row a picture or rectangle: `path` as given, `file` to open, `origin` for messages, and the rest."""
    if source.path.is_dir():
        table = _class_folders(source.path)
    else:
        columns = _PICTURE + (_INTERVAL if source.depth_log else _LABELLED)
        table = read_table(source.path, columns, source.columns)
        table["file"] = [beside(source.path, path) for path in table.path]
        table["origin"] = [f"{source.path}, row {row}" for row in table.index]
    table = table.assign(**{name: blank for name, blank in _BLANKS.items() if name not in table})
    faults = {
        "{file} is not a file": ~table.file.map(os.path.isfile),
        "split '{split}' is not train, validation or test": ~table.split.str.casefold().isin(_SPLITS),
        "give all of x0, y0, x1 and y1, or none": table[BOX].isna().nunique(axis=1) > 1,
        "x1 and y1 must be greater than x0 and y0": (table.x1 <= table.x0) | (table.y1 <= table.y0),
        "turns {turns:g} is not a whole number of quarter turns": table.turns % 1 > 0,
        "pixels_per_cm must be above 0": table.pixels_per_cm <= 0,
    }
    _check(source.path, table, faults)
    if source.depth_log:
        table = _in_cm(source.path, table, source.depth_unit)
    scale = table.pixels_per_cm.fillna(source.pixels_per_cm or np.nan)
    return table.assign(split=table.split.str.casefold().map(_SPLITS), pixels_per_cm=scale)


def read_depth_log(path: Path, unit: str, columns: Mapping[str, str]) -> pd.DataFrame:
    """Beds that do not overlap: well, top and base in centimetres, and either bi or percent."""
    beds = _in_cm(path, read_table(path, _INTERVAL + _BED, columns), unit).sort_values(["well", "top"])
    if ("bi" in beds) == ("percent" in beds):
        raise InputError(f"{path}: expected one column of values, headed either bi or percent")
    measure, most = ("bi", 6) if "bi" in beds else ("percent", 100)
    faults = {
        "its top lies inside the bed above": beds.top < beds.groupby("well").base.shift() - 0.1,
        f"{measure} {{{measure}:g}} is not from 0 to {most}": (beds[measure] < 0) | (beds[measure] > most),
    }
    _check(path, beds, faults)
    return beds[["well", "top", "base", measure]].dropna()  # a bed without a value is a gap in the log


def as_classes(pictures: pd.DataFrame, classes: str | Sequence[str] | None) -> pd.Series:
    """Each label as one of the classes: a scheme's, those listed, or else the labels' own. Compared loosely."""
    stated = list(SCHEMES[classes] if isinstance(classes, str) else classes or pictures.label.unique())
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
