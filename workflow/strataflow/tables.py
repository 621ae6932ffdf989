"""The one reader of users' tables, and the one writer of CSVs for them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from strataflow.errors import InputError, listed, suggest
from strataflow.numerals import PLAIN, read_numbers
from strataflow.sheets import TEXT, Sheet, sheets_of

MOST_LINES = 20  # of one kind of problem in one column
_UNIT = r"(?:m|metres|meters|masl|deg|degrees|°)"
_FORMULA = r"'*[=+\-@\t\r]"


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


def read_table(path: Path, columns: Sequence[Column], mapping: Mapping[str, str] | None = None) -> pd.DataFrame:
    """The wanted `columns` of a table, under their own names, indexed by the row's number in the file.

    Numbers are float64 with NaN for blanks; text is str with "" for blanks. An optional column that the file lacks is
    absent. `mapping` gives the file's heading for a column of ours, and under "sheet" the sheet of a workbook.
    """
    table, problems = sound_rows(path, sheets_of(path), columns, mapping)
    if problems:
        raise InputError(*problems)
    return table


def sound_rows(
    path: Path, sheets: Sequence[Sheet], columns: Sequence[Column], mapping: Mapping[str, str] | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that can be read and the problems of the others, for a caller that has more to check."""
    mapping = dict(mapping or {})
    sheet, header = find_header(path, sheets, columns, mapping)
    headings = [_unescaped(heading.strip()) for heading in sheet.head[header]]
    cells = _filled_rows(sheet.cells().iloc[header + 1 :])
    places, problems = _place_columns(path, headings, cells, columns, mapping)
    lacks_columns = bool(problems)
    spilled = (cells.iloc[:, len(headings) :] != "").any(axis=1)
    cause = "more cells than the header has. Quote a cell that holds the separator."
    problems += row_problems(path, pd.Series(cause, cells.index[spilled]))

    found = [column for column in columns if column.name in places]
    table = pd.DataFrame({column.name: cells[places[column.name]][~spilled] for column in found})
    numeric = [column.name for column in found if column.kind == "number"]
    if numeric and len(table) and all(re.fullmatch(rf"[(\[]?{_UNIT}?[)\]]?", cell) for cell in table[numeric].iloc[0]):
        table = table.iloc[int((table[numeric].iloc[0] != "").any()) :]  # a row of units under the header
    if table.empty:
        raise InputError(*(problems or [f"{path}: no rows under the header"]))

    numbers, unreadable, doubtful = read_numbers(table[numeric], "," if sheet.separator == ";" else ".")
    unsound = (unreadable | doubtful).any(axis=1)
    for column in found:
        name, typed = column.name, table[column.name]
        if column.kind == "number":
            table[name] = numbers[name]
            empty = numbers[name].isna() & ~unreadable[name]
            problems += row_problems(path, f"{name} '" + typed[unreadable[name]] + "' is not a number")
            advice = "' could be decimals or thousands. Write it without grouping, or with a fourth decimal."
            problems += row_problems(path, f"{name} '" + typed[doubtful[name]] + advice)
        else:
            table[name] = typed.mask(typed.str.match("'" + _FORMULA), typed.str[1:]).astype(str)
            empty = typed == ""
        if column.required and not column.blanks:
            causes = (f"{name} is " + typed[empty] + ", which means no data").mask(typed == "", f"{name} is empty")
            problems += row_problems(path, causes)
            unsound |= empty
    if lacks_columns or unsound.all():
        raise InputError(*problems)
    return table[~unsound], problems


def row_problems(path: Path | str, causes: pd.Series) -> list[str]:
    """One line for each of `causes`, which are indexed by row; a long list is cut short."""
    lines = [f"{path}, row {row}: {cause}" for row, cause in causes.iloc[:MOST_LINES].items()]
    if len(causes) > MOST_LINES:
        lines.append(f"{path}: the same in rows {listed(causes.index[MOST_LINES:])}")
    return lines


def _key(heading: str) -> str:
    bare = re.sub(rf"(?<=\w)[\s_(\[]+{_UNIT}[)\]]?$", "", heading.strip().casefold())
    return re.sub(r"[\W_]", "", bare)


def _unescaped(cell: str) -> str:
    return cell[1:] if re.match("'" + _FORMULA, cell) else cell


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
            f"{path}: sheets {listed(rivals)} all fit. Name one under `columns`, as `sheet: {sheet.name}`."
        )
    return sheet, place


def _filled_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """Trimmed cells, without the rows that are empty or hold only a comment."""
    cells = pd.DataFrame({place: cells[place].str.strip() for place in cells})
    filled = cells != ""
    filled[0] &= ~cells[0].str.match("#( |$)")
    return cells[filled.any(axis=1)]


def _place_columns(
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
    places, missing = {}, []
    for column in columns:
        name, choices = column.name, own[column.name]
        if not choices and name not in mapping:
            choices = [place for place in headed(column.aliases) if place not in taken]
            choices = [place for place in choices if column.kind == "number" or keys[place] == keys[choices[0]]]
        if not choices:
            missing += [f"'{mapping[name]}' (for {name})"] if name in mapping else [name] * column.required
        elif all(cells[place].equals(cells[choices[0]]) for place in choices[1:]):
            places[name] = choices[0]
        else:
            either = " or ".join(f"'{headings[place]}'" for place in choices)
            problems.append(f"{path}: {name} could be {either}. Choose under `columns`, as `{name}: HEADING`.")
    if missing:
        found = listed(filter(None, headings), 40)
        problems.append(f"{path}: no column {listed(missing)}. Found: {found}. `columns` can map a heading to ours.")
    return places, problems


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
