"""The box that a model fills."""

import numpy as np
import pandas as pd

from strataflow.errors import InputError
from strataflow.structure.inputs.dem import dem_extent, read_terrain
from strataflow.structure.inputs.rows import about, refuse, warn
from strataflow.structure.inputs.settings import InputSettings
from strataflow.structure.inputs.site import Site
from strataflow.structure.observations import VECTOR, XYZ, Terrain

MARGIN = 0.1
STRAY = 30  # times as far from the middle of the data as any of the other points


def default_bounds(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """The box around `points`, with a margin. It reaches deep enough under a map to show beds with these `normals`."""
    low, high = points.min(axis=0), points.max(axis=0)
    extent = high - low
    if not extent.any():
        raise InputError("All observations are at one point, so the model needs `bounds`.")
    if len(normals):
        low[2] = min(low[2], high[2] - extent[:2].max() / 4 * np.median(np.hypot(*normals[:, :2].T)))
    height = high[2] - low[2]
    margin = MARGIN * np.array([extent.max(), extent.max(), height if height > 1e-6 * extent.max() else extent.max()])
    return np.array([low - margin, high + margin])


def stray_problems(rows: pd.DataFrame) -> list[str]:
    """A few points far from all the rest, as when a digit is lost. Bounds around them would leave the rest one cell."""
    points = rows[XYZ].to_numpy(float)
    away = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    ranked = np.sort(away)
    outer = ranked[max(int(0.8 * len(ranked)), 5) - 1 :]
    nearer = outer[:-1][(outer[1:] > STRAY * outer[:-1]) & (outer[:-1] > 0)]
    cause = "far from all the other points. Mend the coordinates or, if they are right, give `bounds`."
    return about(rows[away > nearer.min(initial=np.inf)], cause)


def within(rows: pd.DataFrame, bounds: np.ndarray, crop: bool, problems: list[str]) -> pd.DataFrame:
    """The rows in or on the bounds. The others are a problem, unless the model is to `crop` them."""
    points, slack = rows[XYZ].to_numpy(float), 1e-9 * (bounds[1] - bounds[0])
    outside = ((points < bounds[0] - slack) | (points > bounds[1] + slack)).any(axis=1)
    if crop:
        warn(rows[outside], "outside the bounds, so left out")
    cause = "outside the bounds. Widen them, or set `crop: true` to leave such points out."
    rows = refuse(rows, outside, cause, [] if crop else problems)
    return rows.assign(**dict(zip(XYZ, points[~outside].clip(*bounds).T, strict=True)))


def model_extent(
    settings: InputSettings, site: Site, tables: dict[str, pd.DataFrame], faults: pd.DataFrame
) -> tuple[np.ndarray, Terrain | None]:
    """The bounds and the ground. Default bounds end with the DEM, and reach above its highest point."""
    if settings.bounds:
        bounds = np.array(settings.bounds)
        return bounds, read_terrain(site.dem, site.crs, bounds[:, :2]) if site.dem else None
    rows = pd.concat([table[[*XYZ, "file", "row"]] for table in (*tables.values(), faults) if len(table)])
    if strays := stray_problems(rows):
        raise InputError(*strays)
    points = rows[XYZ].to_numpy(float)
    bounds = default_bounds(points, tables["planes"][VECTOR].to_numpy(float))
    if not site.dem:
        return bounds, None
    low, high = dem_extent(site.dem, site.crs)
    if ((points[:, :2] >= low) & (points[:, :2] <= high)).all():
        bounds[:, :2] = bounds[:, :2].clip(low, high)
    terrain = read_terrain(site.dem, site.crs, bounds[:, :2])
    bounds[1, 2] = max(bounds[1, 2], terrain.z.max())
    return bounds, terrain
