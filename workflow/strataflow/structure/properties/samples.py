"""A property's samples, from points, from intervals along holes, or from a log made of core photos."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.columns import BASE, HOLE, TOP
from strataflow.errors import InputError, listed
from strataflow.names import spelled_one_way
from strataflow.settings import FOOT
from strataflow.structure.inputs.drillholes import HOLE_NAME, locate, read_holes, wanted_holes, with_collars
from strataflow.structure.inputs.intervals import TOUCHING
from strataflow.structure.inputs.rows import refuse, warn
from strataflow.structure.inputs.settings import DrillholeSettings
from strataflow.structure.inputs.site import Site, optional, read_rows
from strataflow.structure.observations import XYZ
from strataflow.structure.properties.settings import PropertySource
from strataflow.tables import Column

MOST_CLASSES = 30
_VALUE = Column("value", "text", ("class", "label", "category", "facies", "bi"), blanks=True)
_INTERVAL = [
    HOLE_NAME,
    Column("from", aliases=(TOP.name, *TOP.aliases)),
    Column("to", aliases=(BASE.name, *BASE.aliases)),
    _VALUE,
]


def _read_log(path: Path, name: str) -> tuple[pd.DataFrame, list[str]]:
    """The intervals, and the classes in the classifier's order."""
    log = pd.read_parquet(path).reset_index(drop=True)
    classes = [column[2:] for column in log if column.startswith("p_")]
    return log.assign(value=log["class"], file=f"log {name}", row=log.index + 1), classes


def _with_values(rows: pd.DataFrame) -> pd.DataFrame:
    warn(rows[rows.value == ""], "no value, so not used")
    return rows.assign(value=spelled_one_way(rows.value))[rows.value != ""]


def _read_intervals(source: PropertySource, drillholes: DrillholeSettings, problems: list[str]) -> pd.DataFrame:
    assert source.intervals
    rows = _with_values(read_rows(source.intervals, _INTERVAL, source.columns, problems))
    metres = FOOT if drillholes.depths_in_feet else 1
    rows = rows.assign(top=rows["from"] * metres, base=rows["to"] * metres).sort_values(["hole", "top"])
    rows = refuse(rows, (rows.top < 0) | (rows.base <= rows.top), "depths must rise from 0, from top to base", problems)
    above = rows.groupby("hole").base.cummax().groupby(rows.hole).shift()
    return refuse(rows, rows.top < above - TOUCHING, "overlaps the interval above it", problems)


def _along_holes(
    intervals: pd.DataFrame, drillholes: DrillholeSettings, site: Site, spacing: float, problems: list[str]
) -> pd.DataFrame:
    """Even samples at most `spacing` apart. Each weighs the length that it stands for."""
    holes = read_holes(drillholes, site)
    intervals = with_collars(wanted_holes(intervals, drillholes, holes), list(holes), problems).reset_index(drop=True)
    lengths = intervals.base - intervals.top
    counts = np.ceil(lengths / spacing).clip(1, 10_000).astype(int)
    samples = intervals.assign(weight=lengths / counts).loc[intervals.index.repeat(counts)]
    depths = samples.top + (samples.groupby(level=0).cumcount() + 0.5) * samples.weight
    return samples.assign(**dict(zip(XYZ, locate(holes, samples.hole, depths).T, strict=True)))


def _naturally(name: str) -> list[object]:
    """A key that sorts 2 before 10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name))]


def read_samples(
    source: PropertySource, log: Path | None, drillholes: DrillholeSettings | None, site: Site, spacing: float
) -> pd.DataFrame:
    """x, y, z, hole, weight, source and a categorical value, in an order that does not depend on the file's."""
    problems: list[str] = []
    order: list[str] = []
    if source.points:
        rows = _with_values(site.read_points(source.points, [_VALUE, optional(HOLE)], source.columns, problems))
    else:
        assert drillholes
        if log:
            rows, order = _read_log(log, str(source.log))
        else:
            rows = _read_intervals(source, drillholes, problems)
        rows = _along_holes(rows, drillholes, site, spacing, problems)
    if problems:
        raise InputError(*problems)
    found = set(rows.value)
    classes = [name for name in order if name in found] + sorted(found - set(order), key=_naturally)
    if not 2 <= len(classes) <= MOST_CLASSES:
        origin = source.points or source.intervals or f"log {source.log}"
        raise InputError(f"{origin}: a property needs 2 to {MOST_CLASSES} classes, not {len(found)}: {listed(classes)}")
    rows = rows.assign(value=pd.Categorical(rows.value, classes), source=rows.file + ", row " + rows.row.astype(str))
    return rows[[*XYZ, "hole", "weight", "value", "source"]].sort_values([*XYZ, "value"], ignore_index=True)
