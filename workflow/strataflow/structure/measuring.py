"""Figures that a geologist reads off a model: the volumes and thicknesses of units, and the throws of faults."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyvista as pv

from strataflow.structure.geometry import in_plane, plane_through
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import XYZ, Observations
from strataflow.structure.stratigraphy import Stratigraphy
from strataflow.structure.surfaces import centres_and_areas, distances, fault_triangles, spread_by_area

THICKNESS_SAMPLES = 200
_QUADRATURE = 0.1381966 + 0.4472136 * np.eye(4)  # four points of equal weight in a tetrahedron


def summary(values: np.ndarray) -> dict[str, float]:
    return dict(zip(("p10", "median", "p90"), np.percentile(values, [10, 50, 90]).tolist(), strict=True))


def unit_volumes(mesh: Mesh, order: Stratigraphy) -> np.ndarray:
    """In cubic metres, by unit."""
    volumes, corners = mesh.volumes(), mesh.values["unit"].astype(np.int16)[mesh.tetrahedra]
    whole = (corners == corners[:, :1]).all(axis=1)
    totals = np.bincount(corners[whole, 0], volumes[whole], len(order.units)).astype(float)
    levels_at_corners = mesh.values["levels"].astype(np.float32)[mesh.tetrahedra[~whole]]
    for weights in _QUADRATURE:
        levels = weights @ levels_at_corners
        totals = totals + np.bincount(order.unit_at(levels), volumes[~whole] / 4, len(order.units))
    return totals


def thicknesses(surfaces: dict[str, pv.PolyData], order: Stratigraphy) -> dict[str, np.ndarray]:
    """For each unit that has both, the distances from random places on its base to its top."""
    beds = [(unit, contact.name) for unit, contact in zip(order.units, order.contacts) if contact.kind != "intrusion"]  # noqa: B905
    result = {}
    for (_, top), (unit, base) in pairwise(beds):
        if top in surfaces and base in surfaces:
            places = spread_by_area(*centres_and_areas(surfaces[base]), THICKNESS_SAMPLES)
            result[unit] = distances(places, surfaces[top])
    return result


def _cutoff(mesh: Mesh, edges: np.ndarray, contact: int, order: Stratigraphy) -> np.ndarray:
    """The points (points, 3) on one wall's edges at which a contact meets the fault."""
    levels = mesh.values["levels"]
    start, end = edges[levels[edges, contact].prod(axis=1) < 0].T
    shares = (levels[start, contact] / (levels[start, contact] - levels[end, contact]))[:, None]
    there = levels[start] + shares * (levels[end] - levels[start])
    there[:, contact] = 1
    preserved = np.array([order.base_of(unit) == contact for unit in order.unit_at(there)], bool)
    return (mesh.points[start] + shares * (mesh.points[end] - mesh.points[start]))[preserved]


def throws(mesh: Mesh, observations: Observations) -> pd.DataFrame:
    """Along each contact's footwall cut-off, how far below it the same contact meets the hanging wall."""
    order, tables = observations.stratigraphy, []
    for index, name in enumerate(observations.fault_settings):
        walls = fault_triangles(mesh, index)
        if not walls.size:
            continue
        normal = plane_through(mesh.points[walls[0].ravel()])
        strike = in_plane(normal[None])[0][0]
        edges = np.unique(np.sort(walls[:, :, [0, 1, 1, 2, 2, 0]].reshape(2, -1, 2)), axis=1)
        for number, contact in enumerate(order.contacts):
            foot, hanging = (_cutoff(mesh, wall, number, order) for wall in edges)
            if len(foot) and len(hanging) > 1:
                foot, hanging = (wall[np.argsort(wall @ strike)] for wall in (foot, hanging))
                opposite = np.interp(foot @ strike, hanging @ strike, hanging[:, 2], np.nan, np.nan)
                table = pd.DataFrame(foot, columns=XYZ).assign(throw=foot[:, 2] - opposite)
                tables.append(table.assign(fault=name, contact=contact.name).dropna())
    return pd.concat(tables or [pd.DataFrame()]).reindex(columns=["fault", "contact", *XYZ, "throw"])


def geology(mesh: Mesh, surfaces: dict[str, pv.PolyData], order: Stratigraphy, offsets: pd.DataFrame) -> dict[str, Any]:
    units: dict[str, dict[str, Any]] = {
        unit: {"volume_m3": volume}
        for unit, volume in zip(order.units, unit_volumes(mesh, order).tolist(), strict=True)
    }
    for unit, measured in thicknesses(surfaces, order).items():
        units[unit]["thickness_m"] = summary(measured)
    faults = {
        fault: {contact: summary(rows.throw.to_numpy()) for contact, rows in cut.groupby("contact", sort=False)}
        for fault, cut in offsets.groupby("fault")
    }
    return {"units": units} | ({"throws_m": faults} if faults else {})
