"""Cross-validation that leaves out whole holes, or whole blocks of ground, as the next hole would find the model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyvista as pv
from scipy.spatial import KDTree

from strataflow.errors import InputError
from strataflow.structure.bands import share_in_band
from strataflow.structure.observations import XYZ, Observations
from strataflow.structure.surfaces import distances

BLOCKS_PER_FOLD = 5
_KINDS = ("contacts", "units", "planes", "lines")


def _blocks(plan: np.ndarray, count: int) -> np.ndarray:
    """Number each point by the nearest of `count` of them, chosen to lie far apart."""
    centres: list[np.ndarray] = []
    gaps = np.full(len(plan), np.inf)
    for _ in range(count):
        centres.append(plan[gaps.argmax()] if centres else plan[np.lexsort(plan.T)[0]])
        gaps = np.minimum(gaps, np.linalg.norm(plan - centres[-1], axis=1))
    return KDTree(centres).query(plan)[1]


def split(observations: Observations, fold: int, folds: int) -> tuple[Observations, pd.DataFrame]:
    """The observations without one fold, and the contacts that were left out, with their `group`."""
    rows = pd.concat({kind: getattr(observations, kind)[[*XYZ, "hole"]] for kind in _KINDS})
    groups, loose = "hole " + rows.hole, (rows.hole == "").to_numpy()
    if loose.any():
        groups[loose] = [f"block {n + 1}" for n in _blocks(rows[["x", "y"]].to_numpy()[loose], BLOCKS_PER_FOLD * folds)]
    names = np.unique(groups.get("contacts", []))
    if len(names) < folds:
        raise InputError(f"The contacts lie in {len(names)} holes or blocks, too few for {folds} folds. Lower `folds`.")
    left_out = groups.isin(np.random.default_rng(0).permutation(names)[fold::folds])
    kept = {kind: getattr(observations, kind)[~left_out.loc[kind]] for kind in rows.index.unique(0)}
    withheld = observations.contacts.assign(group=groups.loc["contacts"])[left_out.loc["contacts"]]
    return replace(observations, **kept), withheld


def errors(withheld: pd.DataFrame, surfaces: dict[str, pv.PolyData], observations: Observations) -> pd.DataFrame:
    """Each contact's distance to its surface, and the surface's spread there; NaN where there is no such thing."""
    tables = []
    for index, rows in withheld.groupby("contact"):
        name, points = observations.stratigraphy.contacts[index].name, rows[XYZ].to_numpy()
        surface = surfaces.get(name)
        known = surface is not None and "spread" in surface.point_data
        spread = surface["spread"][KDTree(surface.points).query(points)[1]] if surface is not None and known else np.nan
        tables.append(rows.assign(contact=name, distance_m=distances(points, surface), spread_m=spread))
    return pd.concat(tables)[["source", "group", *XYZ, "contact", "distance_m", "spread_m"]]


def summarise(table: pd.DataFrame) -> dict[str, Any]:
    found = table.dropna(subset="distance_m")
    figures: dict[str, Any] = {"contacts": len(table), "without_a_surface": len(table) - len(found)}
    if len(found):
        figures |= {"mean_m": found.distance_m.mean(), "median_m": found.distance_m.median()}
        figures["mean_m_by_contact"] = found.groupby("contact").distance_m.mean().to_dict()
    if found.spread_m.notna().any():
        figures["within_90_band"] = share_in_band(found.distance_m, found.spread_m)
    return figures
