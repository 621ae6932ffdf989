"""Faults, from points with or without dips, or from a map trace and a dip."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from strataflow.errors import suggest
from strataflow.structure.geometry import normal_of
from strataflow.structure.inputs.orientations import with_vectors
from strataflow.structure.inputs.rows import about
from strataflow.structure.inputs.settings import FaultSettings
from strataflow.structure.observations import VECTOR, XYZ
from strataflow.tables import Column

FAULT = Column("fault", "text", ("fault_name", "fault_id", "name", "formation", "surface", "unit", "id"))


def trace_normals(trace: np.ndarray, dip: float, dip_direction: float) -> np.ndarray:
    """Normals along a `trace` (n, 3) of a surface that holds it and dips at `dip`, on the side of `dip_direction`."""
    stated = normal_of(dip_direction, dip)
    # Chords over a tenth of the trace smooth out its digitising and the roughness of the ground.
    index, reach = np.arange(len(trace)), max(1, len(trace) // 20)
    chords = trace[(index + reach).clip(max=len(trace) - 1)] - trace[(index - reach).clip(0)]
    across = np.hypot(*chords[:, :2].T)
    if not across.all():
        return np.tile(stated, (len(trace), 1))
    bearing = np.degrees(np.arctan2(chords[:, 0], chords[:, 1]))
    # On a slope the trace leaves the strike: this is the angle between it and the dip direction.
    swing = np.degrees(np.arccos(np.clip(-chords[:, 2] / across / np.tan(np.radians(dip)), -1, 1)))
    return max((normal_of(bearing + side * swing, dip) for side in (1, -1)), key=lambda side: (side @ stated).sum())


def _is_trace(points: pd.DataFrame) -> bool:
    """Whether the points leave the dip open: they lie on the ground, at one level or along one line."""
    if len(points) < 3 or points.draped.all() or points.z.nunique() == 1:
        return True
    spread = np.linalg.svd(points[XYZ] - points[XYZ].mean(), compute_uv=False)
    return bool(spread[1] < 1e-3 * spread[0])


def _with_dips(name: str, points: pd.DataFrame, stated: FaultSettings, problems: list[str]) -> pd.DataFrame:
    """The points of one fault, with normals wherever a dip is known."""
    points = points.reset_index(drop=True)
    dips = points.dip.fillna(np.nan if stated.dip is None else stated.dip)
    directions = points.dip_direction.fillna(np.nan if stated.dip_direction is None else stated.dip_direction)
    # A map's line has one dip for all its length. In a table, a row with its own normal is a measurement.
    open_rows = dips.notna() & (dips != 0) & (points.vx.isna() | (points.trace >= 0))
    lacking = open_rows & directions.isna() & ((dips != 90) | (len(points) < 2))
    problems += about(points[lacking], f"fault '{name}' has a dip but no dip_direction")
    normals = points[VECTOR].to_numpy(copy=True)
    traces = points.assign(dip=dips, dip_direction=directions.fillna(0))[open_rows & ~lacking]
    is_trace = _is_trace(points)
    for (number, dip, direction), rows in traces.groupby(["trace", "dip", "dip_direction"]):
        if number < 0:
            centred = rows[["x", "y"]].to_numpy() - rows[["x", "y"]].to_numpy().mean(axis=0)
            rows = rows.iloc[np.argsort(centred @ np.linalg.svd(centred, full_matrices=False)[2][0])]
        if number >= 0 or is_trace:
            normals[rows.index] = trace_normals(rows[XYZ].to_numpy(), dip, direction)
        elif directions[rows.index].notna().all():
            normals[rows.index] = normal_of(direction, dip)
    if np.isnan(normals).all() and is_trace and not lacking.any():
        cause = f"fault '{name}' is only a trace. Give its dip and dip_direction, or `dip: 90`, in fault_settings."
        problems += about(points, cause)
    return with_vectors(points, normals)


def faults_of(
    rows: pd.DataFrame, given: Mapping[str, FaultSettings], problems: list[str]
) -> tuple[pd.DataFrame, dict[str, FaultSettings]]:
    """The points of all faults with `fault` as an index, and the settings of each, from rows that name their fault."""
    names = sorted(set(rows.fault))
    for name, fault in given.items():
        for key, other in [
            ("fault_settings", name),
            *((f"fault_settings.{name}.ends_on", end) for end in fault.ends_on),
        ]:
            if other not in names:
                problems.append(f"{key}: no table has points of a fault '{other}'.{suggest(other, names)}")
    settings = {name: given.get(name, FaultSettings()) for name in names}
    if not names:
        return rows, settings
    rows = pd.concat([_with_dips(name, points, settings[name], problems) for name, points in rows.groupby("fault")])
    # Of rows at one place, one with a dip says most.
    rows = rows.sort_values(VECTOR, kind="stable").drop_duplicates(["fault", *XYZ]).sort_values(["fault", *XYZ])
    return rows.assign(fault=rows.fault.map(names.index)), settings
