"""Contacts and unit points from the logs of drill holes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from strataflow.columns import BASE, TOP
from strataflow.errors import listed
from strataflow.names import respelled
from strataflow.settings import FOOT
from strataflow.structure.inputs.drillholes import HOLE_NAME, Hole, headings_of, locate, wanted_holes
from strataflow.structure.inputs.rows import refuse, warn
from strataflow.structure.inputs.settings import DrillholeSettings
from strataflow.structure.inputs.site import UNIT, optional, read_rows
from strataflow.structure.observations import XYZ
from strataflow.structure.stratigraphy import Stratigraphy

TOUCHING = 0.05  # a gap or an overlap up to this is rounding
INSET = 0.05  # how far within an interval, as a share of it, a point marks an end that is no contact
_INTERVAL = [HOLE_NAME, TOP, optional(BASE), replace(UNIT, blanks=True)]


def read_intervals(
    settings: DrillholeSettings, units: Sequence[str], collared: Sequence[str], problems: list[str]
) -> pd.DataFrame:
    """The intervals that name a unit and have a thickness, each once."""
    path = settings.wells or settings.intervals
    assert path
    mapping = headings_of(settings, "intervals", ("x", "y", "elevation"))
    rows = wanted_holes(read_rows(path, _INTERVAL, mapping, problems), settings, collared)
    rows = rows.assign(unit=respelled(rows.unit, [*units, *settings.ignore_units]))
    rows = rows.drop_duplicates([column.name for column in _INTERVAL if column.name in rows])
    if settings.depths_in_feet:
        rows = rows.assign(**{name: rows[name] * FOOT for name in ("top", "base") if name in rows})
    rows = _with_bases(rows, units, settings.placeholder + TOUCHING)
    rows = refuse(rows, (rows.top < 0) | (rows.base < rows.top), "depths must rise from 0, from top to base", problems)

    overlapping = rows[_overlaps(rows)]
    warn(overlapping, f"intervals overlap in hole {listed(overlapping.hole.unique())}; disputed depths are not used")
    warn(rows[rows.unit == ""], "no unit, so these depths count as not logged")
    rows = rows[~rows.unit.isin(["", *settings.ignore_units])]
    thickness = rows.base - rows.top
    absent = (thickness < settings.placeholder) | (thickness == 0)
    warn(rows[absent], f"thinner than {settings.placeholder:g} (`placeholder`), so the unit counts as missing")
    return rows[~absent]


def _overlaps(rows: pd.DataFrame) -> pd.Series:
    """Which of these intervals, in order down each hole, share more than a millimetre with another."""
    holes = rows.groupby("hole")
    reached = holes.base.cummax().groupby(rows.hole).shift()
    return (rows.top < reached - 1e-3) | (rows.base > holes.top.shift(-1) + 1e-3)


def _with_bases(rows: pd.DataFrame, units: Sequence[str], least: float) -> pd.DataFrame:
    """An interval without a base runs to the next top. The last one is known only at its top."""
    age = rows.unit.map({unit: index for index, unit in enumerate(units)})
    rows = rows.assign(age=age).sort_values(["hole", "top", "age"])
    next_top = rows.groupby("hole").top.shift(-1).fillna(rows.top + least)
    return rows.assign(base=rows.base.fillna(next_top) if "base" in rows else next_top)


def proposed_order(intervals: pd.DataFrame) -> list[str]:
    """The units, youngest first: each in turn is the one least often logged beneath those that remain."""
    tops = intervals.groupby(["hole", "unit"]).top.min().reset_index()
    tops = tops[tops.unit.isin(tops.unit.value_counts().index[:200])]
    code, names = pd.factorize(tops.unit, sort=True)
    pairs = tops.assign(code=code).merge(tops.assign(code=code), on="hole").query("top_x < top_y")
    above = np.zeros((len(names), len(names)))
    np.add.at(above, (pairs.code_x, pairs.code_y), 1)
    order, remaining = [], list(range(len(names)))
    while remaining:
        among = above[np.ix_(remaining, remaining)]
        beneath, over = among.sum(axis=0), among.sum(axis=1)
        order.append(remaining.pop(np.lexsort((-over, beneath / (beneath + over).clip(1)))[0]))
    return list(names[order])


def _runs(intervals: pd.DataFrame) -> pd.DataFrame:
    """Stretches of one unit, in order down each hole. Where two units overlap, neither is known."""
    count = len(intervals)
    ends = pd.concat([intervals.assign(depth=intervals.top), intervals.assign(depth=intervals.base)], ignore_index=True)
    ends = ends.assign(step=np.repeat([1, -1], count)).sort_values(["hole", "depth"], kind="stable")
    # Between two ends, the open intervals are of one unit if the variance of their indices is nil.
    opened, total, squares = ((ends.step * ends.unit**power).cumsum() for power in range(3))
    length = (ends.depth.shift(-1) - ends.depth).where(opened > 0, 0)
    disputed = opened * squares != total**2

    pieces = ends.assign(top=ends.depth, base=ends.depth.shift(-1), unit=total // opened.clip(1))
    pieces = pieces[(length > 0) & ~disputed]
    touches = (pieces.hole == pieces.hole.shift()).fillna(False) & (pieces.top - pieces.base.shift() <= TOUCHING)
    run = (~touches | (pieces.unit != pieces.unit.shift())).cumsum()
    firsts = dict.fromkeys(["hole", "unit", "top", "touches"], "first")
    runs = pieces.assign(touches=touches).groupby(run).agg(firsts | {"base": "last"}).reset_index(drop=True)
    # Messages name the row of that unit in which the run begins.
    starts = intervals[["hole", "unit", "top", "file", "row"]].sort_values("top")
    named = pd.merge_asof(runs.reset_index().sort_values("top"), starts, on="top", by=["hole", "unit"])
    return named.set_index("index").sort_index()


def contact_between(order: Stratigraphy, one: int, other: int) -> int:
    """The contact at which two units meet, or -1 if a unit is missing between them for no reason that `order` gives."""
    young, old = sorted((one, other))
    if order.contacts[young].kind == "intrusion":
        return young
    between = [index for index in range(young, old) if order.contacts[index].kind != "intrusion"]
    # Whatever is missing on either side of an erosion surface, the youngest one is the surface that is left.
    for index in between:
        if order.contacts[index].kind == "erosion":
            return index
    if old < len(order.contacts) and order.contacts[old].kind == "intrusion":
        return -1  # a bed that lies on an older intrusion, whose margin has been worn away
    return between[-1] if len(between) == 1 or order.contacts[between[-1]].kind == "onlap" else -1


def observations_of(
    intervals: pd.DataFrame, holes: Mapping[str, Hole], order: Stratigraphy, most_points: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The contacts and the unit points of these logs."""
    index = {name: index for index, name in enumerate(order.units)}
    runs = _runs(intervals.assign(unit=intervals.unit.map(index).astype(int)))
    pairs = list(zip(runs.unit.shift(fill_value=0), runs.unit, runs.touches, strict=True))
    contact = {pair: contact_between(order, *pair[:2]) if pair[2] else -1 for pair in set(pairs)}
    runs["contact"] = np.array([contact[pair] for pair in pairs], int)
    contacts = runs.assign(depth=(runs.top + runs.base.shift()) / 2)[runs.contact >= 0]

    # An end without a contact is all that the hole says of the surface beyond it, so it gets a point of its own.
    thickness = runs.base - runs.top
    thick = thickness > 2 * TOUCHING
    points = pd.concat(
        [
            runs.assign(depth=runs.top + thickness / 2)[thick],
            runs.assign(depth=runs.top + INSET * thickness)[thick & (runs.contact < 0)],
            runs.assign(depth=runs.base - INSET * thickness)[thick & (runs.contact.shift(-1, fill_value=-1) < 0)],
        ]
    ).sort_values(["unit", "hole", "depth"])
    points = points.iloc[np.linspace(0, len(points) - 1, min(len(points), most_points)).round().astype(int)]

    both = pd.concat([contacts, points], ignore_index=True).assign(weight=1.0)
    both[XYZ] = locate(holes, both.hole, both.depth)
    return both.iloc[: len(contacts)], both.iloc[len(contacts) :]
