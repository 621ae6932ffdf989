"""Find a table's header, and the wanted columns in it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from strataflow.errors import InputError, listed, suggest
from strataflow.sheets import Sheet

UNIT_OF_MEASURE = r"(?:m|metres|meters|masl|deg|degrees|°)"


@dataclass(frozen=True)
class Column:
    """A column that a table may have, under its own name or one of its `aliases`.

    Case, spaces, punctuation and a unit such as "(m)" do not count. The column's own name wins; of several aliases of
    a text column, the first does.
    """

    name: str
    kind: Literal["number", "text"] = "number"
    aliases: tuple[str, ...] = ()
    required: bool = True
    blanks: bool = False  # whether a required column may have empty cells; an optional one always may


class Headings(dict[str, str]):
    """One table's part of a `columns` setting, below these `keys` of the config."""

    def __init__(self, mapping: Mapping[str, str] | None, *keys: str) -> None:
        super().__init__(mapping or {})
        self.keys_above = keys


def _setting(mapping: Mapping[str, str], name: str, value: str) -> str:
    """What to type in the config."""
    keys = getattr(mapping, "keys_above", ("columns",))
    return f"`{''.join(f'{key}: {{' for key in keys)}{name}: {value}{'}' * len(keys)}`"


def _key(heading: str) -> str:
    bare = re.sub(rf"(?<=\w)[\s_(\[]+{UNIT_OF_MEASURE}[)\]]?$", "", heading.strip().casefold())
    return re.sub(r"[\W_]", "", bare)


def find_header(
    path: Path, sheets: Sequence[Sheet], columns: Sequence[Column], mapping: Mapping[str, str]
) -> tuple[Sheet, int]:
    """The sheet, and the place in it, of the row that names most of the columns."""
    if "sheet" in mapping:
        names = [sheet.name for sheet in sheets if sheet.name]
        if mapping["sheet"] not in names:
            raise InputError(f"{path}: no sheet '{mapping['sheet']}'.{suggest(mapping['sheet'], names)}")
        sheets = [sheet for sheet in sheets if sheet.name == mapping["sheet"]]
    spellings = [{_key(name) for name in (mapping.get(c.name, c.name), *c.aliases)} for c in columns]

    def score(sheet: Sheet, place: int) -> tuple[int, int, int]:
        keys = {_key(cell) for cell in sheet.head[place][:1000]} - {""}
        named = [column for column, names in zip(columns, spellings, strict=True) if names & keys]
        # Spaces also split a title into words, and "Hole ID" into two.
        if sheet.separator == " " and any(re.search(r"[,;\t|]", cell) for cell in sheet.head[place]):
            return 0, 0, 0
        as_wide = sum(len(row) == len(sheet.head[place]) for row in sheet.head[place + 1 : place + 3] if row)
        return sum(column.required for column in named), len(named), min(len(keys), 2) + bool(as_wide)

    rows = [(score(sheet, place), sheet, place) for sheet in sheets for place, row in enumerate(sheet.head) if any(row)]
    if not rows:
        raise InputError(f"{path}: the file is empty")
    best, sheet, place = max(rows, key=lambda row: row[0])
    required = sum(column.required for column in columns)
    rivals = dict.fromkeys(other.name for scored, other, _ in rows if scored[:2] == best[:2] and best[0] == required)
    if len(rivals) > 1:
        raise InputError(
            f"{path}: sheets {listed(rivals)} all fit. Name one, as in {_setting(mapping, 'sheet', sheet.name)}."
        )
    return sheet, place


def place_columns(
    path: Path, headings: Sequence[str], cells: pd.DataFrame, columns: Sequence[Column], mapping: Mapping[str, str]
) -> tuple[dict[str, int], list[str]]:
    """Where each column stands, and the problems of those that are missing or stand twice."""
    keys = [_key(heading) for heading in headings]
    ours = [column.name for column in columns]
    problems = [
        f"{path}: `columns` maps '{name}', which is not one of {listed(ours, 30)}.{suggest(name, ours)}"
        for name in mapping
        if name not in [*ours, "sheet"]
    ]

    def headed(names: Iterable[str]) -> list[int]:
        return [place for name in dict.fromkeys(map(_key, names)) for place, key in enumerate(keys) if key == name]

    mapped = {
        name: [place for place, heading in enumerate(headings) if heading == theirs] or headed([theirs])
        for name, theirs in mapping.items()
        if name in ours
    }
    taken = {place for places in mapped.values() for place in places}
    own = {name: [place for place in headed([name]) if place not in taken] for name in ours} | mapped
    taken = {place for places in own.values() for place in places}
    places, missing = {}, {}
    for column in columns:
        name, choices = column.name, own[column.name]
        if not choices and name not in mapping:
            choices = [place for place in headed(column.aliases) if place not in taken]
            choices = [place for place in choices if column.kind == "number" or keys[place] == keys[choices[0]]]
        if not choices:
            if name in mapping or column.required:
                missing[name] = f"'{mapping[name]}' (for {name})" if name in mapping else name
        elif all(cells[place].equals(cells[choices[0]]) for place in choices[1:]):
            places[name] = choices[0]
        else:
            either = " or ".join(f"'{headings[place]}'" for place in choices)
            problems.append(
                f"{path}: {name} could be {either}. Choose one, as in {_setting(mapping, name, 'HEADING')}."
            )
    if missing:
        found, example = listed(filter(None, headings), 40), _setting(mapping, next(iter(missing)), "HEADING")
        problems.append(f"{path}: no column {listed(missing.values())}. Found: {found}. Name yours, as in {example}.")
    return places, problems
