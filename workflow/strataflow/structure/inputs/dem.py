"""Ground elevation from a GeoTIFF."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from strataflow.errors import InputError
from strataflow.structure.inputs.maps import gis_extra, in_degrees
from strataflow.structure.observations import Terrain

logger = logging.getLogger(__name__)
DRAPING_NODES, TERRAIN_NODES = 4000, 1000  # the most along a side; a finer DEM is averaged


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with gis_extra(path):
        import rasterio
    try:
        with rasterio.open(path.resolve(), driver="GTiff") as raster:
            if raster.transform.is_identity or raster.count >= 3:
                raise InputError(f"{path}: a picture, not a georeferenced grid of elevations")
            yield raster
    except rasterio.errors.RasterioError as error:
        raise InputError(f"{path}: not a GeoTIFF that can be read ({error})") from None


def raster_crs(path: Path) -> str | None:
    with _opened(path) as raster:
        return raster.crs.to_wkt() if raster.crs else None


@contextmanager
def _north_up(path: Path, crs: str | None) -> Iterator[Any]:
    """The DEM in the model's CRS, with rows that run east."""
    with _opened(path) as raster:
        from rasterio.vrt import Resampling, WarpedVRT

        if raster.crs and raster.crs.is_geographic and not crs:
            raise in_degrees(path)
        if raster.crs and (raster.crs != crs or raster.transform.b or raster.transform.d):
            with WarpedVRT(raster, crs=crs, resampling=Resampling.bilinear, dtype="float32", nodata=np.nan) as warped:
                yield warped
        else:
            yield raster


def dem_extent(path: Path, crs: str | None) -> np.ndarray:
    """(2, 2): the lowest and the highest corner."""
    with _north_up(path, crs) as raster:
        return np.sort(np.reshape(raster.bounds, (2, 2)), axis=0)


def _grid(path: Path, crs: str | None, box: np.ndarray, most: int) -> Terrain:
    """The part of the DEM around a `box` (2, 2), with NaN in its gaps."""
    with _north_up(path, crs) as raster:
        from rasterio.enums import Resampling
        from rasterio.windows import Window

        origin, pixel = np.array([raster.transform.c, raster.transform.f]), [raster.transform.a, raster.transform.e]
        size = np.array([raster.width, raster.height])
        corners = np.sort((box - origin) / pixel, axis=0)
        first = np.clip(np.floor(corners[0]) - 1, 0, size - 2).astype(int)
        span = np.clip(np.ceil(corners[1]) + 1, first + 2, size).astype(int) - first
        nodes = np.minimum(span, most)
        cells = raster.read(
            1, window=Window(*first, *span), out_shape=tuple(nodes[::-1]), masked=True, resampling=Resampling.average
        )
        z = cells.astype(float).filled(np.nan)
        # Many DEMs mark their gaps without declaring it.
        z[np.isin(z, [-9999, -32767, -32768, -99999]) | (np.abs(z) > 1e30)] = np.nan
        z = z * raster.scales[0] + raster.offsets[0]
    x, y = (origin[i] + pixel[i] * (first[i] + (np.arange(nodes[i]) + 0.5) * span[i] / nodes[i]) for i in (0, 1))
    return Terrain(np.sort(x), np.sort(y), z[np.ix_(np.argsort(y), np.argsort(x))])


def _filled(grid: Terrain) -> Terrain:
    """Each gap takes the nearest elevation."""
    from scipy.ndimage import distance_transform_edt

    if not np.isnan(grid.z).any():
        return grid
    nearest = distance_transform_edt(np.isnan(grid.z), return_distances=False, return_indices=True)
    return Terrain(grid.x, grid.y, grid.z[tuple(nearest)])


def drape(path: Path, crs: str | None, points: np.ndarray) -> np.ndarray:
    """The elevation at `points` (n, 2), or NaN where the DEM has none."""
    low, high = dem_extent(path, crs)
    grid = _grid(path, crs, np.array([points.min(axis=0), points.max(axis=0)]), DRAPING_NODES)
    gaps = Terrain(grid.x, grid.y, np.isnan(grid.z).astype(float))
    covered = ((points >= low) & (points <= high)).all(axis=1) & (gaps.elevation(points) <= 0.5)
    return np.where(covered, _filled(grid).elevation(points), np.nan)


def read_terrain(path: Path, crs: str | None, box: np.ndarray) -> Terrain:
    """The ground over a `box` (2, 2). It runs level across gaps and beyond the DEM's edge."""
    low, high = dem_extent(path, crs)
    grid = _grid(path, crs, box, TERRAIN_NODES)
    if (box[1] <= low).any() or (box[0] >= high).any() or np.isnan(grid.z).all():
        raise InputError(f"{path}: it has no elevations within the bounds. Are the tables in its CRS?")
    if (box[0] < low).any() or (box[1] > high).any() or np.isnan(grid.z).any():
        logger.warning("%s: it does not cover all of the bounds; the nearest elevation stands in", path)
    x = np.r_[min(box[0, 0], 2 * grid.x[0] - grid.x[1]), grid.x, max(box[1, 0], 2 * grid.x[-1] - grid.x[-2])]
    y = np.r_[min(box[0, 1], 2 * grid.y[0] - grid.y[1]), grid.y, max(box[1, 1], 2 * grid.y[-1] - grid.y[-2])]
    return Terrain(x, y, np.pad(_filled(grid).z, 1, mode="edge"))
