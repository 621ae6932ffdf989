"""Numbers as people type them: decimal commas, grouped thousands, and values that stand for no data."""

import numpy as np
import pandas as pd

PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_GROUPED = r"[+-]?[1-9][0-9]{0,2}(?:[, '][0-9]{3})+(?:\.[0-9]*)?"
_EITHER = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1.234 and 1,234
_NO_DATA_WORDS = ["", "-", "--", "?", "na", "n/a", "n.a.", "#n/a", "nan", "nd", "n.d.", "none", "null", "<null>"]
_NO_DATA = [-999.25, -9999.25, -99999.0, -999999.0, -9999999.0]
_NO_DATA_OR_ELEVATION = [-999.0, -9999.0, -32768.0]


def _floats(cells: pd.Series, valid: pd.Series) -> pd.Series:
    return cells.where(valid).astype("float64[pyarrow]").astype(float)


def _with_point(cells: pd.Series) -> pd.Series:
    """The numbers, if the point is the decimal mark; NaN where a cell is then no number."""
    grouped = cells.str.fullmatch(_GROUPED)
    return _floats(cells.str.replace("[, ']", "", regex=True), grouped | cells.str.fullmatch(PLAIN))


def _without_no_data(numbers: pd.Series) -> pd.Series:
    numbers = numbers.mask(numbers.isin(_NO_DATA) | (numbers.abs() >= 1e30))
    for code in _NO_DATA_OR_ELEVATION:
        if (coded := numbers == code).any():
            # It is a measurement only among others like it, and no more common than they are.
            others = numbers[~coded]
            among = others.min() <= 0.9 * code and others.max() >= 1.1 * code
            if not among or coded.sum() > 2 * others.value_counts().max():
                numbers = numbers.mask(coded)
    return numbers


def read_numbers(cells: pd.DataFrame, usual_mark: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The numbers in a table's numeric columns, and masks of the cells that are no number or could be two.

    1,234 is read as the table's other numbers show it must be, or else by the file's `usual_mark` for decimals.
    """
    plain = cells.apply(lambda column: column.str.fullmatch(PLAIN) | (column == "")).astype(bool)
    if cells.empty or (usual_mark == "." and plain.all(axis=None)):
        numbers = cells.apply(lambda column: _floats(column, column != ""))
        return numbers.apply(_without_no_data), ~plain, ~plain

    typed = pd.concat([cells[name] for name in cells], ignore_index=True)
    typed = typed.str.replace("[−–]", "-", regex=True).str.replace("[\xa0\u202f]", " ", regex=True).str.rstrip("°")
    swapped = typed.str.replace(".", "\0", regex=False).str.replace(",", ".").str.replace("\0", ",")
    read = {".": _with_point(typed), ",": _with_point(swapped)}
    only = {".": read["."].notna() & read[","].isna(), ",": read[","].notna() & read["."].isna()}
    marks = [mark for mark in ".," if only[mark].any()] or [usual_mark]
    mark, other = (",", ".") if marks == [","] else (".", ",")
    values = read[mark].fillna(read[other])
    doubtful = typed.str.fullmatch(_EITHER).to_numpy(bool, copy=True)
    if len(marks) == 1:
        has_other = typed.str.contains(other, regex=False).to_numpy(bool)
        groups_thousands = (has_other & only[mark]).any()
        doubtful &= has_other & ~groups_thousands
    unreadable = values.isna() & ~typed.str.lower().isin(_NO_DATA_WORDS)

    def shaped(flat: pd.Series | np.ndarray, kind: type) -> pd.DataFrame:
        return pd.DataFrame(np.asarray(flat, kind).reshape(cells.shape, order="F"), cells.index, cells.columns)

    return shaped(values, float).apply(_without_no_data), shaped(unreadable, bool), shaped(doubtful, bool)
