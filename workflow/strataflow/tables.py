"""The one reader of users' tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from strataflow.errors import InputError, listed


@dataclass(frozen=True)
class Column:
    """A column that a table may have, under its own name or one of its `aliases`."""

    name: str
    kind: Literal["number", "text"] = "number"
    aliases: tuple[str, ...] = ()
    required: bool = True
    blanks: bool = False  # whether a required column may have empty cells; an optional one always may


def read_table(path: Path, columns: Sequence[Column], mapping: Mapping[str, str] | None = None) -> pd.DataFrame:
    """The wanted `columns` of a table, under their own names, indexed by the row's number in the file.

    Numbers are float64 with NaN for blanks; text is str with "" for blanks. An optional column that the file lacks is
    absent. `mapping` gives the file's heading for a column of ours.
    """
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    table = table.rename(columns={theirs: ours for ours, theirs in (mapping or {}).items()})
    table.index += 2
    if missing := [column.name for column in columns if column.required and column.name not in table]:
        raise InputError(f"{path}: no column {listed(missing)}")
    return pd.DataFrame(
        {
            column.name: pd.to_numeric(table[column.name]).astype(float)
            if column.kind == "number"
            else table[column.name]
            for column in columns
            if column.name in table
        }
    )


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table for users, who may open it in a spreadsheet."""
    table.to_csv(path, index=False)
