"""The one reader of users' tables, and the one writer of CSVs for them."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from strataflow.errors import InputError, listed
from strataflow.headers import UNIT_OF_MEASURE, find_header, place_columns
from strataflow.headers import Column as Column
from strataflow.numerals import PLAIN, read_numbers, without_no_data
from strataflow.sheets import TEXT, Sheet, sheets_of

logger = logging.getLogger(__name__)

MOST_LINES = 20  # of one kind of problem in one column
_FORMULA = r"'*[=+\-@\t\r]"
_GUARDED = f"^'({_FORMULA})"


def read_table(path: Path, columns: Sequence[Column], mapping: Mapping[str, str] | None = None) -> pd.DataFrame:
    """The wanted `columns` of a table, under their own names, indexed by the row's number in the file.

    Numbers are float64 with NaN for blanks; text is str with "" for blanks. An optional column that the file lacks is
    absent. `mapping` gives the file's heading for a column of ours, and under "sheet" the sheet of a workbook.
    The table's `attrs` give the heading that each column had.
    """
    table, problems = sound_rows(path, sheets_of(path), columns, mapping)
    if problems:
        raise InputError(*problems)
    return table


def sound_rows(
    path: Path, sheets: Sequence[Sheet], columns: Sequence[Column], mapping: Mapping[str, str] | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that can be read and the problems of the others, for a caller that has more to check."""
    mapping = {} if mapping is None else mapping
    sheet, header = find_header(path, sheets, columns, mapping)
    headings = [re.sub(_GUARDED, r"\1", heading.strip()) for heading in sheet.head[header]]
    cells = _filled_rows(sheet.cells().iloc[header + 1 :])
    places, problems = place_columns(path, headings, cells, columns, mapping)
    lacks_columns = bool(problems)
    if cells.shape[1] > len(headings):
        spilled = (cells.iloc[:, len(headings) :] != "").any(axis=1)
        cause = "more cells than the header has. Quote a cell that holds the separator."
        problems += row_problems(path, pd.Series(cause, cells.index[spilled]))
        cells = cells[~spilled]
    found = [column for column in columns if column.name in places]
    first = [cells[place].iloc[0] for place in places.values() if len(cells)]
    has_numbers = any(column.kind == "number" for column in found)
    if (
        has_numbers
        and any(first)
        and all(re.fullmatch(rf"[-%]|[(\[]?{UNIT_OF_MEASURE}?[)\]]?", cell) for cell in first)
    ):
        cells = cells.iloc[1:]  # a row of units under the header
    if has_numbers and _ends_in_total(cells):
        logger.warning("%s, row %d: a total, so left out", path, cells.index[-1])
        cells = cells.iloc[:-1]
    if cells.empty or not places:
        raise InputError(*(problems or [f"{path}: no rows under the header"]))

    typed = {column.name: cells[places[column.name]] for column in found}
    table, flaws = _converted(typed, found, "," if sheet.separator == ";" else ".")
    for causes in flaws:
        problems += row_problems(path, causes)
        table = table.drop(causes.index, errors="ignore")
    if lacks_columns or table.empty:
        raise InputError(*problems)
    table.attrs = {name: headings[place] for name, place in places.items()}
    return table, problems


def _converted(
    typed: Mapping[str, pd.Series], columns: Sequence[Column], usual_mark: str
) -> tuple[pd.DataFrame, list[pd.Series]]:
    """The values of the `typed` cells, and for each kind of flaw in a column, its causes by row."""
    values: dict[str, Any] = {}
    flaws = []

    def flaw(name: str, wrong: np.ndarray, cause: str) -> None:
        if wrong.any():
            flaws.append(
                typed[name][wrong].map(lambda cell: cause.format(name, cell[:40]) if cell else f"{name} is empty")
            )

    numeric = [column for column in columns if column.kind == "number"]
    if numeric:
        read = read_numbers(pd.concat([typed[column.name] for column in numeric], ignore_index=True), usual_mark)
        by_column = (part.reshape(len(numeric), -1) for part in read)
        for column, numbers, unreadable, doubtful in zip(numeric, *by_column, strict=True):
            name = column.name
            values[name] = without_no_data(numbers)
            flaw(name, unreadable, "{} '{}' is not a number")
            flaw(
                name, doubtful, "{} '{}' could be decimals or thousands. Write it ungrouped, or with a fourth decimal."
            )
            if column.required and not column.blanks:
                flaw(name, np.isnan(values[name]) & ~unreadable, "{} is {}, which means no data")
    for column in columns:
        if column.kind == "text":
            values[column.name] = typed[column.name].str.replace(_GUARDED, r"\1", regex=True).astype(str)
            if column.required and not column.blanks:
                flaw(column.name, (typed[column.name] == "").to_numpy(bool), "")
    return pd.DataFrame({name: values[name] for name in typed}, next(iter(typed.values())).index), flaws


def row_problems(path: Path | str, causes: pd.Series) -> list[str]:
    """One line for each of `causes`, which are indexed by row; a long list is cut short."""
    lines = [f"{path}, row {row}: {cause}" for row, cause in causes.iloc[:MOST_LINES].items()]
    if len(causes) > MOST_LINES:
        lines.append(f"{path}: the same in rows {listed(causes.index[MOST_LINES:])}")
    return lines


def _filled_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """Trimmed cells, without the rows that are empty or hold only a comment."""
    trimmed = {place: cells[place].str.strip() for place in cells}
    filled = ~trimmed[0].str.match("#( |$)|$").to_numpy(bool)
    for place in list(trimmed)[1:]:
        if not filled.all():
            filled |= (trimmed[place] != "").to_numpy(bool)
    return pd.DataFrame(trimmed)[filled]


def _ends_in_total(cells: pd.DataFrame) -> bool:
    """Whether the last row is a spreadsheet's sum, and not one of a well that is named Total."""
    if len(cells) < 3:
        return False
    first = cells.iloc[:, 0]
    return bool(re.fullmatch(r"(?i)(grand )?totals?:?", first.iloc[-1])) and (first == first.iloc[-1]).sum() == 1


def _as_text(cells: pd.Series, is_path: bool = False) -> pd.Series:
    """Cells with an apostrophe before whatever a spreadsheet would take for a formula."""
    text = cells.astype(TEXT)
    inert = rf"{PLAIN}|[+\-]+" + (r"|[+\-@][^()|!=]*\.\w+" if is_path else "")
    active = (text.str.match(_FORMULA) & ~text.str.fullmatch(inert)).fillna(False)
    return text.mask(active, "'" + text)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table for users, who may open it in a spreadsheet.

    Text is written as it is, unless it would run as a formula. `read_table` takes the guarding apostrophe off again.
    """
    safe = table.copy()
    for place, (name, cells) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(cells):
            safe.isetitem(place, _as_text(cells, name == "path"))
    text = safe.to_csv(index=False, header=list(_as_text(pd.Series(table.columns))), lineterminator="\n")
    # Excel needs the byte-order mark to show accents; plain files are easier on scripts without it.
    path.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig", newline="")
