"""Numbers as people type them: decimal commas, grouped thousands, and values that stand for no data."""

import numpy as np
import pandas as pd

PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_GROUPED = r"[+-]?[1-9][0-9]{0,2}(?:[, '][0-9]{3})+(?:\.[0-9]*)?"
_EITHER = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1.234 and 1,234
_NO_DATA_WORDS = ["", "-", "--", "?", "na", "n/a", "n.a.", "#n/a", "nan", "nd", "n.d.", "none", "null", "<null>"]
_NO_DATA = [-999.25, -9999.25, -99999.0, -999999.0, -9999999.0]
_NO_DATA_OR_ELEVATION = [-999.0, -9999.0, -32768.0]


def _are(cells: pd.Series, pattern: str) -> np.ndarray:
    return cells.str.fullmatch(pattern).to_numpy(bool, copy=True)


def _floats(cells: pd.Series) -> np.ndarray:
    return cells.astype("float64[pyarrow]").to_numpy(float)


def _with_point(cells: pd.Series) -> np.ndarray:
    """The numbers, if the point is the decimal mark; NaN where a cell is then no number."""
    numbers = np.full(len(cells), np.nan)
    plain = _are(cells, PLAIN)
    numbers[plain] = _floats(cells[plain])
    grouped = np.flatnonzero(~plain)[_are(cells[~plain], _GROUPED)]
    numbers[grouped] = _floats(cells.iloc[grouped].str.replace("[, ']", "", regex=True))
    return numbers


def without_no_data(numbers: np.ndarray) -> np.ndarray:
    """One column, with NaN for the values that stand for no data."""
    numbers = np.where(np.isin(numbers, _NO_DATA) | (np.abs(numbers) >= 1e30), np.nan, numbers)
    for code in _NO_DATA_OR_ELEVATION:
        if (coded := numbers == code).any():
            # It is a measurement only among others like it, and not much more common than they are.
            others, counts = np.unique(numbers[~coded & ~np.isnan(numbers)], return_counts=True)
            among = (others <= 0.9 * code).any() and (others >= 1.1 * code).any()
            if not among or coded.sum() > 2 * counts.max():
                numbers[coded] = np.nan
    return numbers


def read_numbers(typed: pd.Series, usual_mark: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The numbers in all of a table's numeric cells, and masks of those that are no number or could be two.

    1,234 is read as the table's other numbers show it must be, or else by the file's `usual_mark` for decimals.
    """
    unreadable, doubtful = np.zeros((2, len(typed)), bool)
    if usual_mark == "." and _are(typed, PLAIN).all():
        return _floats(typed), unreadable, doubtful
    if not _are(typed, "[ -$&-~]*").all():
        typed = (
            typed.str.replace("[−–]", "-", regex=True).str.replace("[\xa0\u202f]", " ", regex=True).str.rstrip("°% ")
        )
    has = {mark: typed.str.contains(mark, regex=False).to_numpy(bool) for mark in ".,"}
    swapped = typed.str.replace(".", "\0", regex=False).str.replace(",", ".").str.replace("\0", ",")
    read = {".": _with_point(typed), ",": _with_point(swapped)}
    only = {mark: ~np.isnan(read[mark]) & np.isnan(read[other]) for mark, other in [(".", ","), (",", ".")]}
    marks = [mark for mark in only if only[mark].any()] or [usual_mark]
    mark, other = (",", ".") if marks == [","] else (".", ",")
    numbers = np.where(np.isnan(read[mark]), read[other], read[mark])
    groups_thousands = (has[other] & only[mark]).any()
    suspects = has["."] | has[","] if len(marks) == 2 else has[other] & ~groups_thousands
    doubtful[suspects] = _are(typed[suspects], _EITHER)
    unreadable[np.isnan(numbers)] = ~typed[np.isnan(numbers)].str.lower().isin(_NO_DATA_WORDS)
    return numbers, unreadable, doubtful
