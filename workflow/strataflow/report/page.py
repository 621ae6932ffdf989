"""Fill page.html. Jinja escapes every value, so users' names stay text."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from strataflow.report.contents import Chapter

MOST_ITEMS = 60  # of one list or table of metrics; metrics.json has them all


def _is_plain(value: Any) -> bool:
    """Whether it fits in one cell."""
    return not isinstance(value, Mapping) and not (isinstance(value, list) and any(map(_is_nested, value)))


def _is_nested(value: Any) -> bool:
    return isinstance(value, Mapping | list)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value[:MOST_ITEMS])) + (", …" if len(value) > MOST_ITEMS else "")
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
    return "–" if value is None else str(value)


def _entries(value: Mapping[str, Any] | list[Any]) -> list[tuple[Any, Any]]:
    return list(value.items() if isinstance(value, Mapping) else enumerate(value, 1))


def _columns(value: Mapping[str, Any] | list[Any]) -> list[str]:
    """The shared headings, if `value` is several like records of plain values; otherwise none."""
    rows = [row for _, row in _entries(value)]
    if len(rows) < 2 or not all(isinstance(row, Mapping) and all(map(_is_plain, row.values())) for row in rows):
        return []
    headings = list(dict.fromkeys(key for row in rows for key in row))
    return headings if 2 * sum(map(len, rows)) > len(rows) * len(headings) else []


def render(chapters: list[Chapter], provenance: Any) -> str:
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(cell=_cell, entries=_entries, columns=_columns)
    pages.tests["plain"] = _is_plain
    return pages.get_template("page.html").render(chapters=chapters, provenance=provenance, most=MOST_ITEMS)
