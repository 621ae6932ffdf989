"""Mistakes that show only when a model's tables are read together. A check needs nearly all evidence to agree."""

import logging
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from strataflow.errors import listed
from strataflow.structure.geometry import UP
from strataflow.structure.inputs.rows import about
from strataflow.structure.observations import VECTOR, XYZ
from strataflow.structure.stratigraphy import ABOVE, BELOW, Stratigraphy

logger = logging.getLogger(__name__)
PROBES, NEIGHBOURS = 200, 20_000  # the most points that a check starts from, and searches
ENOUGH = 1.9  # evidence to stop a run, in squared cosines: two flat contradictions, or more oblique ones


def degree_problems(tables: Sequence[pd.DataFrame]) -> list[str]:
    """Files whose x and y look like longitude and latitude."""
    points = pd.concat([table[[*XYZ, "file"]] for table in tables])
    reach = points[["x", "y"]].abs().groupby(points.file.to_numpy()).max()
    small = reach.index[(reach.max(axis=1) <= 360) & (reach.min(axis=1) <= 90)]
    if small.empty:
        return []
    extent = np.ptp(points[XYZ][points.file.isin(small)].to_numpy(float), axis=0)
    width, others = extent[:2].max(), points[~points.file.isin(small)]
    needle = 0 < width < 5 and extent[2] > 50 * width and reach.loc[small].to_numpy().max() > 10 * width
    far_from_others = len(others) and (others[["x", "y"]].abs().max(axis=1) > 1e4).all()
    if needle or far_from_others:
        return [f"{listed(small)}: x and y look like degrees. Give projected coordinates, such as UTM."]
    return []


def coincidence_problems(contacts: pd.DataFrame, units: pd.DataFrame, order: Stratigraphy) -> list[str]:
    """Points that claim two contacts of one series, or two units. Different series may meet."""
    contacts = contacts.assign(series=np.array([contact.series for contact in order.contacts], int)[contacts.contact])
    contacts, units = contacts.drop_duplicates([*XYZ, "contact"]), units.drop_duplicates([*XYZ, "unit"])
    cause = "two different contacts at one point. Where a unit is missing, give neither of its contacts."
    return about(contacts[contacts.duplicated([*XYZ, "series"], keep=False)], cause) + about(
        units[units.duplicated(XYZ, keep=False)], "two different units at one point"
    )


def _some(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """An even sample, whatever the order of the rows."""
    return rows.sort_values(XYZ).iloc[:: max(1, -(-len(rows) // most))]


def _nearest(point: np.ndarray, places: np.ndarray) -> int:
    return int(((places - point) ** 2).sum(axis=1).argmin())


def _pair(first: int, places: np.ndarray, ages: np.ndarray) -> tuple[int, int]:
    """An observation and the nearest of another age, the younger first."""
    others = np.flatnonzero(ages != ages[first])
    second = others[_nearest(places[first], places[others])]
    return (first, second) if ages[first] < ages[second] else (second, first)


def _cosine(one: np.ndarray, other: np.ndarray) -> float:
    return float(one @ other / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-300))


def _contradicts(cosines: Sequence[float], enough: float = ENOUGH) -> bool:
    """Whether the negative cosines weigh `enough`, and nearly all that the telling ones weigh."""
    votes = np.array([cosine for cosine in cosines if abs(cosine) >= 0.4])
    against = (votes[votes < 0] ** 2).sum()
    return bool(against >= enough and against >= 0.85 * (votes**2).sum())


def _younging_cosines(probes: np.ndarray, normals: np.ndarray, dated: pd.DataFrame) -> list[float]:
    """How far each normal points from older to younger rock, judged by the nearest two observations of different age.

    A pair of observations votes once, however many probes find it.
    """
    places, ages = dated[XYZ].to_numpy(float), dated.age.to_numpy()
    if len(set(ages)) < 2:
        return []
    votes = defaultdict(list)
    for probe, normal in zip(probes, normals, strict=True):
        young, old = _pair(_nearest(probe, places), places, ages)
        votes[young, old].append(_cosine(places[young] - places[old], normal))
    return [sum(cosines) / len(cosines) for cosines in votes.values()]


def way_up_problems(
    contacts: pd.DataFrame, units: pd.DataFrame, planes: pd.DataFrame, order: Stratigraphy, mark: str
) -> list[str]:
    """Dips that contradict the order of the contacts, a pile that is upside down, or tops given for bases."""
    intrusions = [index for index, contact in enumerate(order.contacts) if contact.kind == "intrusion"]
    contacts, units = contacts[~contacts.contact.isin(intrusions)], units[~units.unit.isin(intrusions)]
    planes = _some(planes[planes.polarised.astype(bool)], PROBES)
    ages = [contacts.assign(age=contacts.contact + 0.5), units.assign(age=units.unit)]
    dated = _some(pd.concat([table[[*XYZ, "age", "file"]] for table in ages]), NEIGHBOURS)
    either = "z may be a depth, where it must be an elevation; or the stratigraphy may not be youngest first."
    if len(planes):
        if _contradicts(_younging_cosines(planes[XYZ].to_numpy(), planes[VECTOR].to_numpy(), dated)):
            return [
                f"{listed(planes.file.unique())}: the dips contradict the order of the contacts, nearly all facing "
                "older rock. Normals may point that way (set `vectors_point_to: older`); polarity may be reversed; "
                + either
            ]
    else:
        probes = _some(dated, PROBES)[XYZ].to_numpy(float)
        if _contradicts(_younging_cosines(probes, np.tile(UP, (len(probes), 1)), dated)):
            return [
                f"{listed(dated.file.unique())}: older rock lies above younger nearly everywhere: the model would be "
                f"upside down. Here {either} If the beds are overturned, give an orientation with polarity -1."
            ]
    return _marking_problems(contacts, units, planes, order, mark)


def _marking_problems(
    contacts: pd.DataFrame, units: pd.DataFrame, planes: pd.DataFrame, order: Stratigraphy, mark: str
) -> list[str]:
    # Bases of every unit but the youngest are more often tops; and so for tops of every unit but the oldest.
    unnamed, implied, other = (order.units[0], BELOW, "top") if mark == "base" else (order.units[-1], ABOVE, "base")
    observed = {order.contacts[index].name for index in contacts.contact.unique()}
    suspect = implied in order.units and len(observed) > 1 and observed == set(order.units) - {unnamed, implied}
    if _contradicts(_marking_cosines(contacts, units, planes, order, mark), 0.4 if suspect else ENOUGH):
        return [
            f"{listed(contacts.file.unique())}: contacts_mark is {mark}, but the points in "
            f"{listed(units.file.unique())} put each contact at the {other} of its unit. Set contacts_mark: {other}."
        ]
    if suspect:
        logger.warning("Every unit but %s has contacts, as if they were %ss. Check contacts_mark.", unnamed, other)
    return []


def _marking_cosines(
    contacts: pd.DataFrame, units: pd.DataFrame, planes: pd.DataFrame, order: Stratigraphy, mark: str
) -> list[float]:
    """How far each unit point lies on the side of its unit's own contact that `mark` claims.

    A point votes if the next contact and the nearest dip agree on the way up there, as they may not across a fold.
    The points around one pick share a vote.
    """
    contacts, units = _some(contacts, NEIGHBOURS), _some(units, PROBES)
    picks, ages = contacts[XYZ].to_numpy(float), contacts.contact.to_numpy()
    places, normals = planes[XYZ].to_numpy(float), planes[VECTOR].to_numpy(float)
    named = {order.contacts[age].name: age for age in set(ages)}
    votes = defaultdict(list)
    for point, unit in zip(units[XYZ].to_numpy(float), units.unit, strict=True):
        if (age := named.get(order.units[unit])) is None:
            continue
        own = np.flatnonzero(ages == age)[_nearest(point, picks[ages == age])]
        younging = normals[_nearest(point, places)] if len(planes) else UP
        if len(named) > 1:
            young, old = _pair(own, picks, ages)
            if _cosine(picks[young] - picks[old], younging) < 0.1:
                continue
        votes[own].append(_cosine(point - picks[own], younging if mark == "base" else -younging))
    return [sum(cosines) / len(cosines) for cosines in votes.values()]


def warn_of_one_plane(contacts: pd.DataFrame, units: pd.DataFrame, directions: int) -> None:
    points = np.concatenate([contacts[XYZ], units[XYZ]]).astype(float)
    if directions or contacts.contact.nunique() < 2 or len(points) < 3:
        return
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    if spread[2] <= 1e-6 * spread[0]:
        logger.warning(
            "%s: all points lie in one plane and there are no dips, so nothing shows how the beds run out of it",
            listed(contacts.file.unique()),
        )
