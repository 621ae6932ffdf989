"""How far the model is from each observation, from withheld contacts and from true surfaces."""

from typing import Any

import numpy as np
import pandas as pd
import pyvista as pv
from scipy.spatial import KDTree

from strataflow.structure.bands import share_in_band
from strataflow.structure.graph import Graph
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import VECTOR, XYZ
from strataflow.structure.products.model import Model
from strataflow.structure.surfaces import centres_and_areas, distances, spread_by_area

COLUMNS = ["kind", "name", "source", "hole", *XYZ, "misfit", "measure", "modelled_unit", "spread"]
SURFACE_SAMPLES = 1000  # points on each surface, for its mean distance to another


def _to_surfaces(table: pd.DataFrame, surfaces: dict[str, pv.PolyData]) -> np.ndarray:
    found = np.full(len(table), np.nan)
    for name, rows in table.groupby("name").indices.items():
        found[rows] = distances(table[XYZ].to_numpy()[rows], surfaces.get(name))
    return found


def contact_misfits(model: Model, contacts: pd.DataFrame) -> pd.DataFrame:
    """Signed distances: positive where the point lies on the younger side of its surface."""
    names = np.array([contact.name for contact in model.observations.stratigraphy.contacts], str)
    table = contacts.assign(name=names[contacts.contact], measure="m")
    rock, own = model.rock_at(table[XYZ].to_numpy()), (np.arange(len(table)), table.contact.to_numpy())
    spread = rock.values["spreads"][own] if "spreads" in rock.values else np.nan
    signs = np.where(rock.units <= table.contact, 1, -1)
    return table.assign(misfit=signs * _to_surfaces(table, model.surfaces), spread=spread)


def unit_misfits(model: Model) -> pd.DataFrame:
    """Zero in the right unit; elsewhere the distance to that unit's base, its top or its nearest node."""
    table, order = model.observations.units, model.observations.stratigraphy
    points, observed = table[XYZ].to_numpy(), table.unit.to_numpy()
    modelled, misfit = model.rock_at(points).units, np.zeros(len(table))
    for unit in np.unique(observed[modelled != observed]):
        rows = (observed == unit) & (modelled != unit)
        top = [contact for contact in order.contacts[:unit][-1:] if contact.kind == "conformable"]
        edges = [model.surfaces.get(contact.name) for contact in (*top, *order.contacts[unit : unit + 1])]
        nodes = KDTree(model.mesh.points[model.mesh.values["unit"] == unit], balanced_tree=False)
        nearest = np.fmin.reduce([nodes.query(points[rows])[0], *(distances(points[rows], edge) for edge in edges)])
        misfit[rows] = np.where(np.isfinite(nearest), nearest, np.nan)
    names = np.array(order.units)
    return table.assign(name=names[observed], modelled_unit=names[modelled], misfit=misfit, measure="m")


def _younging(mesh: Mesh, nodes: np.ndarray, series: np.ndarray) -> np.ndarray:
    """The unit gradient (Eq. 8) of the field of each series at its node; NaN where there is no such field."""
    if "fields" not in mesh.values or not mesh.values["fields"].size:
        return np.full((len(nodes), 3), np.nan)
    around = Mesh(mesh.points, mesh.tetrahedra[np.isin(mesh.tetrahedra, nodes, kind="table").any(axis=1)])
    gradients = (Graph.of(around).gradient_operator(nodes) @ mesh.values["fields"]).reshape(len(nodes), 3, -1)
    own = gradients[np.arange(len(nodes)), :, series]
    lengths = np.linalg.norm(own, axis=1)
    return own / np.where((series >= 0) & (lengths > 0), lengths, np.nan)[:, None]


def angle_misfits(model: Model) -> pd.DataFrame:
    """Degrees between each plane, line or fold axis and the modelled bedding at the nearest node."""
    observed, mesh = model.observations, model.mesh
    parts = [
        observed.planes.assign(kind="plane", angle=0.0),
        observed.lines.assign(kind="line", polarised=True),
        observed.plunges.assign(kind="plunge", angle=90.0, polarised=True, series=-1),
    ]
    table = pd.concat(parts, ignore_index=True).assign(name="", measure="degrees", misfit=np.nan)
    if table.empty:
        return table
    nodes = KDTree(mesh.points, balanced_tree=False, compact_nodes=False).query(table[XYZ].to_numpy())[1]
    local = observed.stratigraphy.unit_series[mesh.values["unit"][nodes]]
    younging = _younging(mesh, nodes, np.where(table.kind == "plunge", local, table.series))
    cosines = np.einsum("ni,ni->n", younging, table[VECTOR].to_numpy())
    angles = np.degrees(np.arccos(np.where(table.polarised, cosines, np.abs(cosines)).clip(-1, 1)))
    return table.assign(misfit=np.abs(angles - table.angle))


def misfits_of(model: Model, withheld: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row an observation. The misfit is NaN for points outside the bounds, and where nothing is modelled."""
    observed = model.observations
    faults = observed.faults.assign(name=np.array(list(observed.fault_settings), str)[observed.faults.fault])
    at_points = [
        contact_misfits(model, observed.contacts).assign(kind="contact"),
        *([] if withheld is None else [contact_misfits(model, withheld).assign(kind="withheld")]),
        unit_misfits(model).assign(kind="unit"),
        faults.assign(kind="fault", measure="m", misfit=_to_surfaces(faults, model.faults)),
    ]
    table = pd.concat([*at_points, angle_misfits(model)], ignore_index=True)[COLUMNS]
    inside = model.rock_at(table[XYZ].to_numpy()).values["inside"]
    return table.assign(misfit=table.misfit.where(inside | (table.kind == "plunge")))


def summarise(misfits: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Figures for each kind of observation, over the sizes of its misfits."""
    summary = {}
    for kind, rows in misfits.groupby("kind", sort=False):
        sizes = rows.misfit.abs()
        figures = {"count": len(rows), "unmeasured": int(sizes.isna().sum()), "measure": rows.measure.iloc[0]}
        if sizes.notna().any():
            figures |= {name: float(sizes.agg(name)) for name in ("mean", "median", "max")}
        if kind == "unit":
            figures["accuracy"] = float((rows.name == rows.modelled_unit).mean())
        if kind == "withheld" and rows.spread.notna().any():
            figures["share_in_90_band"] = share_in_band(sizes, rows.spread)
        summary[str(kind)] = figures
    return summary


def _mean_distance(model: Model, start: pv.PolyData | None, end: pv.PolyData | None) -> float | None:
    """The mean over the area of `start` that lies within the model."""
    if start is None or end is None:
        return None
    (centres, areas), (low, high) = centres_and_areas(start), model.observations.bounds
    areas *= ((low <= centres) & (centres <= high)).all(axis=1) & (centres[:, 2] <= model.ground(centres))
    if not areas.any():
        return None
    return float(distances(spread_by_area(centres, areas, SURFACE_SAMPLES), end).mean())


def surface_distances(model: Model, truth: dict[str, pv.PolyData]) -> dict[str, Any]:
    """Mean metres from each true surface to the modelled one, and back again, which also counts stray sheets."""
    each = {
        name: {
            "true_to_modelled": _mean_distance(model, surface, model.surfaces.get(name)),
            "modelled_to_true": _mean_distance(model, model.surfaces.get(name), surface),
        }
        for name, surface in truth.items()
    }
    means = [figures["true_to_modelled"] for figures in each.values()]
    # A mean that left out a missing surface would flatter the model.
    return {"mean": None if None in means else float(np.mean(np.array(means))), "surfaces": each}
