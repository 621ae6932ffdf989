"""The series whose bedding each plane or line measures."""

import numpy as np
import pandas as pd

from strataflow.structure.inputs.rows import warn
from strataflow.structure.observations import XYZ
from strataflow.structure.stratigraphy import Stratigraphy

NEIGHBOURS = 8


def with_series(rows: pd.DataFrame, order: Stratigraphy, contacts: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    """`rows` with their `series`: that of their `unit`, or, where that is -1, of the rock around them."""
    of_unit = order.unit_series
    kinds = [contact.kind for contact in order.contacts]
    beds = [unit for unit, kind in enumerate([*kinds, ""]) if kind != "intrusion"]
    unit = rows.unit.to_numpy(copy=True)
    if (unit < 0).any():
        known = pd.concat([units[[*XYZ, "unit"]], rows[[*XYZ, "unit"]]])
        known = known[known.unit.isin(beds)]
        modelled = [bed for bed in beds if of_unit[bed] >= 0] or beds
        alike = len(set(of_unit[modelled])) == 1 and (len(modelled) == len(beds) or len(kinds) == 1)
        unit[unit < 0] = modelled[0] if alike else _around(rows[XYZ].to_numpy()[unit < 0], kinds, contacts, known)
    rows = rows.assign(series=of_unit[unit])
    if "polarised" in rows:  # way up does not say on which side of its margin an intrusion lies
        rows["polarised"] &= np.isin(unit, beds)
    warn(rows[rows.series < 0], "in rock whose bedding no contact follows, so left out")
    return rows[rows.series >= 0]


def _around(points: np.ndarray, kinds: list, contacts: pd.DataFrame, known: pd.DataFrame) -> np.ndarray:
    """A bedded unit for each point: that of the nearest observation, kept to the point's side of each unconformity."""
    from scipy.spatial import KDTree

    beds = np.array([unit for unit, kind in enumerate([*kinds, ""]) if kind != "intrusion"])
    contacts = contacts[contacts.contact.isin(beds)]
    beneath = beds[np.searchsorted(beds, contacts.contact) + 1]
    places = np.concatenate([contacts[XYZ], known[XYZ]])
    if not len(places):
        return np.full(len(points), beds[0])
    # Beds are far wider than thick, so nearness is measured in a cube around the data.
    extent = np.ptp(np.concatenate([places, points]), axis=0)
    scale = np.array([extent[:2].max(), extent[:2].max(), extent[2]]).clip(1e-9)
    nearest = KDTree(places / scale).query(points / scale)[1]
    upper, lower = (np.r_[side, known.unit].astype(int)[nearest] for side in (contacts.contact, beneath))
    on_onlap = (points[:, 2] == places[nearest, 2]) & (np.array([*kinds, ""])[upper] == "onlap")
    unit = np.where((points[:, 2] < places[nearest, 2]) | on_onlap, lower, upper)
    for index, surface in reversed(list(contacts.groupby("contact"))):
        if kinds[index] != "conformable" and len(surface) >= 3:
            side = _side(points, surface[XYZ].to_numpy())
            older = beds[np.searchsorted(beds, index) + 1]
            unit = np.select([side > 0, side < 0], [unit.clip(max=index), unit.clip(min=older)], unit)
    return unit


def _side(points: np.ndarray, surface: np.ndarray) -> np.ndarray:
    """1 above a plane through the nearest points of `surface`, -1 below it, and 0 where that plane is too unsure."""
    from scipy.spatial import KDTree

    near = surface[KDTree(surface[:, :2]).query(points[:, :2], min(NEIGHBOURS, len(surface)))[1]]
    centre = near.mean(axis=1)
    near, offset = near - centre[:, None], points - centre
    slope = np.linalg.pinv(near[..., :2]) @ near[..., 2:]
    roughness = (near[..., 2:] - near[..., :2] @ slope).std(axis=(1, 2))
    height = offset[:, 2] - (offset[:, None, :2] @ slope)[:, 0, 0]
    breadth = np.linalg.svd(near[..., :2], compute_uv=False)[:, 1] / np.sqrt(near.shape[1])
    sure = (np.abs(height) > roughness + 1e-6) & (np.hypot(*offset[:, :2].T) < 4 * breadth)
    return np.sign(height) * sure
