"""Naming the rows of a table in a message, and matching the names in them to the config's."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from strataflow.errors import listed, suggest
from strataflow.names import respelled

logger = logging.getLogger(__name__)
MOST_NAMES = 50  # unknown names that get a line each


def about(rows: pd.DataFrame, cause: str) -> list[str]:
    """One line a file, naming those of `rows` that it holds. They have the columns `file` and `row`."""
    if rows.empty:
        return []
    numbers = {file: sorted(set(group)) for file, group in rows["row"].groupby(rows["file"].to_numpy(), sort=False)}
    return [f"{file}, row{'s' * (len(some) > 1)} {listed(some, 20)}: {cause}" for file, some in numbers.items()]


def refuse(rows: pd.DataFrame, wrong: pd.Series | np.ndarray, cause: str, problems: list[str]) -> pd.DataFrame:
    """`rows` without the `wrong` ones, which join the problems."""
    if not wrong.any():
        return rows
    problems += about(rows[wrong], cause)
    return rows[~wrong]


def warn(rows: pd.DataFrame, cause: str) -> None:
    for line in about(rows, cause):
        logger.warning("%s", line)


def known_units(rows: pd.DataFrame, names: Sequence[str], problems: list[str], advice: str = "") -> pd.DataFrame:
    """The rows whose `unit` is blank or one of `names`. Any other name is a problem."""
    if set(rows.unit.unique()) <= {*names, ""}:
        return rows
    rows = rows.assign(unit=respelled(rows.unit, names))
    known = rows.unit.isin([*names, ""])
    unknown = rows.unit[~known].unique()
    for name in unknown[:MOST_NAMES]:
        cause = f"'{' '.join(name.split())}' is not in the stratigraphy.{suggest(name, names) or advice}"
        problems += about(rows[rows.unit == name], cause)
    problems += about(rows[rows.unit.isin(unknown[MOST_NAMES:])], "more names that are not in the stratigraphy")
    return rows[known]
