"""The cells of a CSV, Excel or Parquet file, as text."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import ftfy
import pandas as pd

from strataflow.errors import InputError

MOST_ROWS = 1_000_000
MOST_CELLS = 50_000_000
MOST_BYTES = 250_000_000
HEADER_ROWS = 100  # the header is among the first of these
TEXT = "string[pyarrow]"

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Sheet:
    """One way to read a file: a sheet of a workbook, or text split at one separator."""

    head: Rows
    cells: Callable[[], pd.DataFrame]  # all rows, by their number in the file; missing cells are ""
    name: str = ""  # in a workbook
    separator: str = ""  # in text


def sheets_of(path: Path) -> list[Sheet]:
    """The ways to read a file, of which its header will pick one."""
    try:
        if (size := path.stat().st_size) > MOST_BYTES:
            raise InputError(f"{path}: {size / 1e6:,.0f} MB is past the limit of {MOST_BYTES / 1e6:.0f} MB a table")
        if path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
            return _workbook(path)
        if path.suffix.lower() in (".parquet", ".pq"):
            return _parquet(path)
        return _delimited(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def refuse_past_limit(path: Path, rows: int, columns: int = 1) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"{path}: {rows:,} rows is past the limit of {MOST_ROWS:,} a table")
    if rows * columns > MOST_CELLS:
        raise InputError(f"{path}: {rows:,} rows of {columns:,} columns is past the limit of {MOST_CELLS:,} cells")


def sheet_of_frame(frame: pd.DataFrame, name: str = "") -> Sheet:
    """A table whose columns have names and types already. Its rows count from 1."""
    headings = [str(heading) for heading in frame.columns]
    body = frame.astype(TEXT).fillna("").set_axis(range(len(headings)), axis=1)
    cells = pd.concat([pd.DataFrame([headings], dtype=TEXT), body], ignore_index=True)
    return Sheet([headings], lambda: cells, name)


def _grid(rows: Rows) -> pd.DataFrame:
    columns = {place: pd.array(cells, TEXT) for place, cells in enumerate(zip_longest(*rows, fillvalue=""))}
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(rows) + 1))


def _delimited(path: Path) -> list[Sheet]:
    content = path.read_bytes()
    refuse_past_limit(path, max(content.count(b"\n"), content.count(b"\r")) - 1)
    text = ftfy.guess_bytes(content)[0].removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(f"{path}: not a table. Save it as CSV (UTF-8), Excel (.xlsx) or Parquet.")

    def split(separator: str, most: int | None = None) -> Rows:
        lines = io.StringIO(text if most is None else text[:1_000_000], newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=most is None)
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, most))
        except csv.Error as error:
            if most is None:
                raise InputError(f"{path}, row {len(rows) + 1}: a quotation mark is out of place ({error})") from None
        refuse_past_limit(path, len(rows) - 1, max(map(len, rows), default=0))
        return rows

    def sheet(separator: str) -> Sheet:
        return Sheet(split(separator, HEADER_ROWS), lambda: _grid(split(separator)), separator=separator)

    return [sheet(separator) for separator in ",;\t| " if separator == "," or separator in text]


def _workbook(path: Path) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    def typed(rows: Sequence[Sequence[object]]) -> Rows:
        """A workbook stores the name 7 as 7.0."""
        return [
            [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row] for row in rows
        ]

    def sheet(name: str) -> Sheet:
        page = book.get_sheet_by_name(name, load_merged_cells=False)
        refuse_past_limit(path, page.height - 1, page.width)
        head = typed(page.to_python(skip_empty_area=False, nrows=HEADER_ROWS))
        return Sheet(head, lambda: _grid(typed(page.to_python(skip_empty_area=False))), name)

    try:
        book = CalamineWorkbook.from_path(path)
        return [sheet(name) for name in book.sheet_names]
    except CalamineError as error:
        raise InputError(f"{path}: not a workbook that can be read ({error})") from None


def _parquet(path: Path) -> list[Sheet]:
    from pyarrow import ArrowException, parquet, types

    try:
        file = parquet.ParquetFile(path)
        refuse_past_limit(path, file.metadata.num_rows, file.metadata.num_columns)
        opaque = (types.is_nested, types.is_binary, types.is_large_binary)  # such as a geometry
        names = [field.name for field in file.schema_arrow if not any(is_a(field.type) for is_a in opaque)]
        return [sheet_of_frame(file.read(names).to_pandas(ignore_metadata=True, types_mapper=pd.ArrowDtype))]
    except ArrowException as error:
        raise InputError(f"{path}: not a Parquet file that can be read ({error})") from None
