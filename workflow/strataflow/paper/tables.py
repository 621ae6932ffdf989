"""One table as CSV, Markdown and LaTeX. Each form says what data the table rests on."""

from numbers import Integral
from pathlib import Path

import pandas as pd

from strataflow.tables import write_csv

ABSENT = "n/a"


def _cell(value: object) -> str:
    if pd.isna(value):
        return ABSENT
    if isinstance(value, Integral):
        return f"{value:,}"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def write_table(table: pd.DataFrame, stem: Path, title: str, data: str) -> None:
    """Write `stem`.csv, .md and .tex. `title` and `data` are plain sentences of ours, with nothing to escape."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    write_csv(table.assign(Data=data), stem.with_suffix(".csv"))
    text = table.map(_cell)
    markdown = text.to_markdown(index=False, disable_numparse=True)
    stem.with_suffix(".md").write_text(f"**{title}** {data}\n\n{markdown}\n", encoding="utf-8")
    latex = text.to_latex(index=False, escape=True, caption=f"{title} {data}")
    stem.with_suffix(".tex").write_text(latex, encoding="utf-8")


def side_by_side(columns: dict[str, dict[str, object]]) -> pd.DataFrame:
    """A row for each quantity that any column has, in the order of the last columns. Whole numbers stay whole."""
    rows = dict.fromkeys(name for column in list(columns.values())[1:] for name in column)
    cells = [[name, *(column.get(name) for column in columns.values())] for name in rows]
    return pd.DataFrame(cells, columns=["Quantity", *columns], dtype=object)
