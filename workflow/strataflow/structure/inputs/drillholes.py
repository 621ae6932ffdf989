"""The paths of drill holes, by minimum curvature."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from strataflow.columns import HOLE
from strataflow.errors import InputError, listed, suggest
from strataflow.headers import Headings
from strataflow.names import respelled, spelled_one_way
from strataflow.settings import FOOT
from strataflow.structure.geometry import line_of
from strataflow.structure.inputs.rows import about, refuse, warn
from strataflow.structure.inputs.settings import DrillholeSettings, HoleTable
from strataflow.structure.inputs.site import Site, X, Y, Z, optional, read_rows
from strataflow.structure.observations import XYZ
from strataflow.tables import Column

HOLE_NAME = replace(HOLE, aliases=(*HOLE.aliases, "name", "id"))
_COLLAR = (
    replace(X, aliases=(*X.aliases, "x_collar", "collar_x")),
    replace(Y, aliases=(*Y.aliases, "y_collar", "collar_y")),
    # Not named z, so that a table with both z and an altitude has to say which is the collar's.
    Column("elevation", aliases=("z", *Z.aliases, "z_collar", "collar_z", "collar_rl", "kb")),
)
_AZIMUTH = Column("azimuth", aliases=("az", "azi", "azim", "azm", "bearing"), blanks=True)
_DIP = Column("dip", required=False)
_SURVEY = [
    HOLE_NAME,
    Column("depth", aliases=("at", "md", "measured_depth", "distance", "survey_depth")),
    _AZIMUTH,
    _DIP,
    Column("inclination", aliases=("inc", "incl"), required=False),
]


@dataclass(frozen=True)
class Hole:
    """A collar and its survey stations. It runs straight above the first station and below the last."""

    collar: np.ndarray  # (3,)
    stations: np.ndarray  # (n, 3): depth, rising; azimuth; dip, positive downwards

    def at(self, depths: ArrayLike) -> np.ndarray:
        """x, y, z (n, 3) at these distances along the hole."""
        wanted = np.atleast_1d(np.asarray(depths, float))
        depth, azimuth, dip = self.stations.T
        directions = line_of(azimuth, dip)
        straight = self.collar + wanted[:, None] * directions[0]
        if np.abs(directions - directions[0]).max() < 1e-9 or not (wanted > 0).any():
            return straight
        from wellpathpy import deviation

        ends = np.unique(np.r_[0, depth, max(depth[-1], wanted.max()) + 1])
        station = np.searchsorted(depth, ends).clip(max=len(depth) - 1)
        path = deviation(ends, (90 - dip[station]).clip(0, 180 - 1e-6), azimuth[station] % 360).minimum_curvature()
        rising, place = np.unique(wanted.clip(0), return_inverse=True)
        sampled = path.resample(rising)
        curved = self.collar + np.column_stack([sampled.easting, sampled.northing, -sampled.depth])[place]
        return np.where(wanted[:, None] > 0, curved, straight)


def locate(holes: Mapping[str, Hole], names: Sequence[str] | pd.Series, depths: ArrayLike) -> np.ndarray:
    """x, y, z (n, 3) of each pair of a hole's name and a depth along it, in the units of the coordinates."""
    along = np.asarray(depths, float)
    places = pd.Series(along).groupby(np.asarray(names, str)).indices
    if unknown := [name for name in places if name not in holes]:
        raise InputError(f"No collar for hole {listed(unknown)}.{suggest(unknown[0], holes)}")
    points = np.empty((len(along), 3))
    for name, rows in places.items():
        points[rows] = holes[name].at(along[rows])
    return points


def read_holes(settings: DrillholeSettings, site: Site | None = None) -> dict[str, Hole]:
    """Every hole, by name. With `Site.of(model)`, collars may come from a map or take their z from the DEM."""
    problems: list[str] = []
    holes = gather_holes(settings, site or Site(), problems)
    if problems:
        raise InputError(*problems)
    return holes


def headings_of(settings: DrillholeSettings, table: HoleTable, others: Sequence[str] = ()) -> Headings:
    """One table of wells stands for collars and intervals both, so each leaves the `others`' columns alone."""
    if not settings.wells:
        return Headings(settings.columns.get(table), "drillholes", "columns", table)
    own = {name: heading for name, heading in settings.columns.get("wells", {}).items() if name not in others}
    return Headings(own, "drillholes", f"wells: {settings.wells}, columns", "wells")


def wanted_holes(rows: pd.DataFrame, settings: DrillholeSettings, collared: Iterable[str] = ()) -> pd.DataFrame:
    """The rows of holes that are not ignored, with each name spelt as its collar's is."""
    rows = rows.assign(hole=respelled(rows.hole, [*collared, *settings.ignore_holes]))
    return rows[~rows.hole.isin(settings.ignore_holes)]


def with_collars(rows: pd.DataFrame, names: Sequence[str], problems: list[str]) -> pd.DataFrame:
    """The rows whose hole has a collar."""
    known = rows.hole.isin(names)
    cause = f"no collar for hole {listed(rows.hole[~known].unique(), 50)}. Add it, or list it in `ignore_holes`."
    return refuse(rows, ~known, cause, problems)


def gather_holes(settings: DrillholeSettings, site: Site, problems: list[str]) -> dict[str, Hole]:
    """`read_holes`, for a caller that has more to check."""
    path = settings.wells or settings.collars
    assert path
    columns = [HOLE_NAME] if settings.wells else [HOLE_NAME, optional(_AZIMUTH), _DIP]
    mapping = headings_of(settings, "collars", ("top", "base", "unit"))
    collars = wanted_holes(site.read_points(path, columns, mapping, problems, _COLLAR), settings)
    collars = collars[~collars.assign(hole=spelled_one_way(collars.hole)).duplicated(["hole", *XYZ])]
    twice = collars[collars.duplicated("hole", keep=False)]
    problems += about(twice, f"hole {listed(twice.hole.unique())} has two different collars")
    collars = collars.drop_duplicates("hole")

    stations = _stations(settings, collars, problems)
    by_hole = stations.groupby("hole").indices
    surveyed = stations[["depth", "azimuth", "dip"]].to_numpy(float)
    if settings.surveys:
        plain = collars[~collars.hole.isin(by_hole)]
        warn(plain, f"no survey for hole {listed(plain.hole)}, so taken as vertical")
    return {
        name: Hole(collar, surveyed[by_hole[name]] if name in by_hole else np.array([[0.0, 0.0, 90.0]]))
        for name, collar in zip(collars.hole, collars[XYZ].to_numpy(), strict=True)
    }


def _stations(settings: DrillholeSettings, collars: pd.DataFrame, problems: list[str]) -> pd.DataFrame:
    """Survey stations in order, with dips positive downwards. A collar's own dip serves where there is no survey."""
    names = ["hole", "depth", "azimuth", "dip", "file", "row"]
    stations = _downwards(collars.assign(depth=0.0).reindex(columns=names).dropna(subset="dip"), settings, problems)
    if settings.surveys:
        surveys = read_rows(settings.surveys, _SURVEY, headings_of(settings, "surveys"), problems)
        surveys = with_collars(wanted_holes(surveys, settings, collars.hole), collars.hole, problems)
        surveys = _downwards(surveys, settings, problems) if "dip" in surveys else _from_vertical(surveys, settings)
        surveys = surveys.assign(depth=surveys.depth * (FOOT if settings.depths_in_feet else 1))
        stations = pd.concat([stations[~stations.hole.isin(surveys.hole)], surveys[names]], ignore_index=True)
    stations["azimuth"] = stations.azimuth.mask(stations.dip.abs() == 90, 0)
    sound = (stations.dip.abs() <= 90) & (stations.azimuth.abs() <= 720) & (stations.depth >= 0)
    stations = refuse(stations, ~sound, "a station needs a depth from 0, an azimuth, and a dip up to 90", problems)
    stations = stations.assign(azimuth=stations.azimuth % 360).drop_duplicates(names[:4])
    twice = stations.duplicated(["hole", "depth"], keep=False)
    return refuse(stations, twice, "two different surveys at one depth", problems).sort_values(["hole", "depth"])


def _downwards(stations: pd.DataFrame, settings: DrillholeSettings, problems: list[str]) -> pd.DataFrame:
    negative, positive = stations[stations.dip < 0], stations[stations.dip > 0]
    if len(negative) and len(positive) and not settings.dip_down:
        cause = "these dips have the other sign from the rest. If they go up, set `dip_down: negative` or `positive`."
        problems += about(min(positive, negative, key=len), cause)
    down = settings.dip_down or ("negative" if len(negative) > len(positive) else "positive")
    return stations.assign(dip=-stations.dip if down == "negative" else stations.dip)


def _from_vertical(surveys: pd.DataFrame, settings: DrillholeSettings) -> pd.DataFrame:
    """Oil wells state their inclination from the vertical, but some miners use that word for the dip."""
    if "inclination" not in surveys:
        raise InputError(f"{settings.surveys}: no column dip (from the horizontal) or inclination (from the vertical)")
    at_collars = surveys.sort_values("depth").groupby("hole").inclination.first()
    if "inclination" not in settings.columns.get("surveys", {}) and not at_collars.between(0, 20).all():
        raise InputError(
            f"{settings.surveys}: inclination could be from the horizontal or the vertical. "
            "Under `columns`, map its heading to `dip` for the first, or to `inclination` for the second."
        )
    return surveys.assign(dip=90 - surveys.inclination)
