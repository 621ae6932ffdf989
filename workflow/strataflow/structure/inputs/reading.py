"""From a model's settings to its checked observations. Every problem that can be found is named at once."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from strataflow.columns import HOLE
from strataflow.errors import InputError, gathered, listed
from strataflow.headers import Headings
from strataflow.names import respelled, spelled_one_way
from strataflow.structure.geometry import line_of
from strataflow.structure.inputs import checks
from strataflow.structure.inputs.bounds import model_extent, within
from strataflow.structure.inputs.drillholes import gather_holes, with_collars
from strataflow.structure.inputs.faults import FAULT, faults_of
from strataflow.structure.inputs.intervals import observations_of, proposed_order, read_intervals
from strataflow.structure.inputs.orientations import (
    ANGLE,
    LINE,
    PLANE,
    POLARITY,
    lines_of,
    planes_of,
    with_normals,
    with_polarity,
)
from strataflow.structure.inputs.rows import known_units, refuse
from strataflow.structure.inputs.series import with_series
from strataflow.structure.inputs.settings import InputSettings, PointTable
from strataflow.structure.inputs.site import UNIT, Site, optional
from strataflow.structure.inputs.unseen import with_stand_ins
from strataflow.structure.observations import COLUMNS, VECTOR, XYZ, Observations, table_of
from strataflow.structure.stratigraphy import Stratigraphy
from strataflow.tables import Column

Tables = dict[str, pd.DataFrame]
_COLUMNS: dict[PointTable, list[Column]] = {
    "contacts": [UNIT],
    "units": [UNIT],
    "orientations": [*PLANE, POLARITY, optional(UNIT)],
    "foliations": [*PLANE, optional(UNIT)],
    "lineations": [*LINE, ANGLE, optional(UNIT)],
    "fold_axes": LINE,
    "faults": [FAULT, *PLANE],
}
_NO_ROWS = pd.DataFrame(
    {name: pd.Series(dtype=float) for name in [*XYZ, *VECTOR, "weight", "angle", "dip", "dip_direction"]}
    | {name: pd.Series(dtype=str) for name in ("unit", "fault", "hole", "file")}
    | {name: pd.Series(dtype=int) for name in ("row", "trace")}
    | {name: pd.Series(dtype=bool) for name in ("draped", "polarised")}
)


def read_observations(settings: InputSettings) -> Observations:
    problems: list[str] = []
    site = Site.of(settings)
    read: Tables = dict.fromkeys(_COLUMNS, _NO_ROWS)
    for key in _COLUMNS:
        with gathered(problems):
            read[key] = _read(key, settings, site, problems)
    faults = _take_faults(read, settings, problems)
    holes, intervals = {}, _NO_ROWS
    if drilling := settings.drillholes:
        with gathered(problems):
            holes = gather_holes(drilling, site, problems)
        if drilling.intervals or drilling.wells:
            with gathered(problems):
                intervals = read_intervals(drilling, settings.stratigraphy, list(holes), problems)
                intervals = with_collars(intervals, list(holes), problems) if holes else intervals
    if not settings.stratigraphy:
        raise InputError(*problems, _proposal(read, intervals))

    advice = " If it is a fault, name it in fault_settings."
    read = {key: known_units(rows, settings.stratigraphy, problems, advice) for key, rows in read.items()}
    intervals = known_units(intervals, settings.stratigraphy, problems, " Add it, or list it in `ignore_units`.")
    # A table that could not be read would make its faults and contacts seem to be missing.
    unless_unread = [] if any(getattr(settings, key) and read[key] is _NO_ROWS for key in read) else problems
    faults, fault_settings = faults_of(faults, settings.fault_settings, unless_unread)
    order = _order(settings, set(read["contacts"].unit), [] if problems else problems)

    contacts, units = _indexed(read["contacts"], order), _with_unit_index(read["units"], order)
    if drilling and holes and len(intervals):
        logged = observations_of(intervals, holes, order, drilling.unit_points)
        contacts, units = _joined([contacts, logged[0]]), _joined([units, logged[1]])
    planes = _with_unit_index(_joined([read["orientations"], read["foliations"]]), order)
    tables = {"contacts": contacts, "units": units}
    for kind, rows in (("planes", planes), ("lines", _with_unit_index(read["lineations"], order))):
        tables[kind] = with_series(rows, order, contacts, units)
    if contacts.empty and units.empty:
        raise InputError(*problems or ["The model has no contacts and no unit points."])

    if degrees := checks.degree_problems([*tables.values(), faults]):
        raise InputError(*problems, *degrees)
    problems += checks.coincidence_problems(contacts, units, order)
    problems += checks.way_up_problems(contacts, units, tables["planes"], order, settings.contacts_mark or "base")
    with gathered(problems):
        bounds, terrain = model_extent(settings, site, tables, faults)
        tables = {kind: within(rows, bounds, settings.crop, problems) for kind, rows in tables.items()}
        if not problems and tables["contacts"].empty and tables["units"].empty:
            problems.append("No contact or unit point lies within the bounds.")
    if problems:
        raise InputError(*dict.fromkeys(problems))
    checks.warn_of_one_plane(contacts, units, len(tables["planes"]) + len(tables["lines"]))

    finished = {kind: _finished(kind, rows) for kind, rows in (tables | {"faults": faults}).items()}
    finished["plunges"] = _finished("plunges", read["fold_axes"])
    if settings.plunge:
        axis = [*bounds.mean(axis=0), *line_of(settings.plunge.trend, settings.plunge.plunge)]
        finished["plunges"] = table_of("plunges", pd.DataFrame([axis], columns=[*XYZ, *VECTOR]))
    order = with_stand_ins(order, set(tables["contacts"].contact), set(tables["units"].unit))
    return Observations(order, bounds, **finished, fault_settings=fault_settings, terrain=terrain, crs=site.crs)


def read_contacts(
    path: Path, stratigraphy: Stratigraphy, site: Site | None = None, mapping: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """A table with the columns of `contacts`, such as withheld ones, in the form of `Observations.contacts`."""
    problems: list[str] = []
    rows = (site or Site()).read_points(path, [UNIT, optional(HOLE)], mapping, problems)
    rows = _indexed(known_units(rows, stratigraphy.units, problems), stratigraphy)
    refuse(rows, rows.contact < 0, "the model has no contact of this name", problems)
    if problems:
        raise InputError(*problems)
    return _finished("contacts", rows)


def _read(key: PointTable, settings: InputSettings, site: Site, problems: list[str]) -> pd.DataFrame:
    """One table's sound rows, with vectors in place of angles."""
    if not (path := getattr(settings, key)):
        return _NO_ROWS
    rows = site.read_points(
        path, [*_COLUMNS[key], optional(HOLE)], Headings(settings.columns.get(key), "columns", key), problems
    )
    if key == "orientations":
        rows = planes_of(rows, problems, 1 if settings.vectors_point_to == "younger" else -1)
        rows = with_polarity(rows, settings.polarity_codes, problems)
    elif key == "foliations":
        rows = planes_of(rows, problems).assign(polarised=False)
    elif key == "faults":
        rows = with_normals(rows, problems)
    elif key in ("lineations", "fold_axes"):
        rows = lines_of(rows, problems)
    return rows.assign(unit=rows.get("unit", ""))


def _joined(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def _take_faults(read: Tables, settings: InputSettings, problems: list[str]) -> pd.DataFrame:
    """All rows of faults. Those that stand among the formations leave their tables."""
    typed = spelled_one_way(read["faults"].fault)
    parts = [read["faults"].assign(fault=respelled(typed, list(settings.fault_settings)))]
    names = list({*settings.fault_settings, *parts[0].fault} - set(settings.stratigraphy))
    for key in ("contacts", "orientations") if names else ():
        named = respelled(read[key].unit, [*names, *settings.stratigraphy])
        if (is_fault := named.isin(names)).any():
            parts.append(read[key].assign(fault=named)[is_fault])
            read[key] = read[key][~is_fault]
    return _joined(parts).reindex(columns=_NO_ROWS.columns)


def _proposal(read: Tables, intervals: pd.DataFrame) -> str:
    import yaml

    advice = "The model needs a `stratigraphy`: its units, youngest first."
    points = _joined([read["contacts"], read["units"]])
    if len(intervals):
        order, basis = proposed_order(intervals), "logs"
    elif len(points):
        order, basis = list(points.groupby("unit").z.median().sort_values(ascending=False).index[:200]), "elevations"
    else:
        return advice
    typed = yaml.safe_dump(order, default_flow_style=True, allow_unicode=True, width=10**6).strip()
    return f"{advice} The {basis} imply\n  stratigraphy: {typed}"


def _order(settings: InputSettings, observed: set[str], problems: list[str]) -> Stratigraphy:
    mark, units = settings.contacts_mark or "base", settings.stratigraphy
    order = Stratigraphy.of(units, mark, observed, settings.unconformities, settings.onlaps, settings.intrusions)
    names = [contact.name for contact in order.contacts]
    if absent := [name for name in [*settings.unconformities, *settings.onlaps] if name not in names]:
        problems.append(f"The model has no {mark} of {listed(absent)} to be an unconformity. Check contacts_mark.")
    if not names:
        problems.append("A stratigraphy of one unit needs contacts of that unit.")
    return order


def _indexed(rows: pd.DataFrame, order: Stratigraphy) -> pd.DataFrame:
    index = {contact.name: index for index, contact in enumerate(order.contacts)}
    return rows.assign(contact=rows.unit.map(index).fillna(-1).astype(int))


def _with_unit_index(rows: pd.DataFrame, order: Stratigraphy) -> pd.DataFrame:
    index = {name: index for index, name in enumerate(order.units)}
    return rows.assign(unit=rows.unit.map(index).fillna(-1).astype(int))


def _finished(kind: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The table as `Observations` holds it. Exact repeats count once."""
    if rows.empty:
        return table_of(kind)
    rows = rows.sort_values("weight", ascending=False, kind="stable").drop_duplicates([*XYZ, *COLUMNS[kind]])
    return table_of(kind, rows.assign(source=rows.file + ", row " + rows.row.astype(str)).sort_index(kind="stable"))
