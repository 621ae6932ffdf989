"""The `drillholes` and `terrain` examples: synthetic geology, observed as a driller or a mapper would."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.structure.geometry import normal_of
from strataflow.structure.inputs.drillholes import Hole
from strataflow.structure.inputs.maps import gis_extra
from strataflow.structure.shapes import SHAPES, UNITS
from strataflow.structure.synthetic import stratigraphy_of, write_config, write_true_surfaces
from strataflow.tables import write_csv

# The map: planar beds under hills, cut by one normal fault. Metres, in UTM zone 32 N.
CRS, CORNER, WIDTH, PIXEL = "EPSG:32632", np.array([500_000.0, 5_200_000.0, 0.0]), 2000, 20
BEDDING, FAULT_PLANE, THROW = (120, 12), (260, 65), 40
BASES = {"Sandstone": 560.0, "Shale": 480.0, "Limestone": 400.0}  # in the footwall, at the middle of the map
MIDDLE = CORNER + np.array([WIDTH / 2, WIDTH / 2, 500])


def write_drillholes(folder: Path, name: str) -> None:
    """Twenty-five curving holes through a dome, some of which stop short."""
    shape, rng = SHAPES["dome"](np.random.default_rng(0)), np.random.default_rng(1)
    order, collars, surveys, intervals = stratigraphy_of(shape), [], [], []
    for number, place in enumerate(np.ndindex(5, 5), 1):
        hole, collar = f"DH{number:02}", np.r_[30 + 35 * np.array(place) + rng.uniform(-6, 6, 2), 120].round(2)
        start = [rng.uniform(0, 360), rng.uniform(80, 88)]
        stations = np.column_stack([[0, 40, 80], start + np.outer(range(3), [8, -2])]).round(1)
        depths = np.arange(0, 115 if number % 4 else 70, 0.01).round(2)
        units = order.unit_at(shape.levels(Hole(collar, stations).at(depths)))
        ends = np.r_[0, np.flatnonzero(np.diff(units)) + 1, len(depths) - 1]
        collars.append([hole, *collar])
        surveys += [[hole, depth, round(azimuth % 360, 1), -dip] for depth, azimuth, dip in stations]
        intervals += [[hole, depths[top], depths[base], order.units[units[top]]] for top, base in pairwise(ends)]
    tables = {
        "collars": pd.DataFrame(collars, columns=["HoleID", "Easting", "Northing", "RL"]),
        "surveys": pd.DataFrame(surveys, columns=["HoleID", "Depth", "Azimuth", "Dip"]),
        "intervals": pd.DataFrame(intervals, columns=["HoleID", "From", "To", "Formation"]),
    }
    for key, table in tables.items():
        write_csv(table, folder / f"data/{key}.csv")
    drillholes = {key: f"data/{key}.csv" for key in tables}
    write_config(folder, {name: {"drillholes": drillholes, "stratigraphy": UNITS, "bounds": shape.bounds.tolist()}})
    write_true_surfaces(folder / "true_surfaces", "dome")


def ground(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    east, north = x - MIDDLE[0], y - MIDDLE[1]
    return 480 + 90 * np.sin(east / 260) * np.cos(north / 330) + 50 * np.sin(north / 210 + 1)


def into_hanging_wall(points: np.ndarray) -> np.ndarray:
    return (points - MIDDLE) @ normal_of(*FAULT_PLANE)


def height_in_pile(points: np.ndarray) -> np.ndarray:
    """The height, at the middle of the map and before faulting, of the bed through each point."""
    bedding = normal_of(*BEDDING)
    return MIDDLE[2] + (points - MIDDLE) @ bedding / bedding[2] + THROW * (into_hanging_wall(points) > 0)


def write_terrain(folder: Path, name: str) -> None:
    """A geological map with no heights, and the DEM that gives them."""
    with gis_extra("The terrain example"):
        import rasterio
    from contourpy import contour_generator

    along = np.arange(PIXEL / 2, WIDTH, PIXEL)
    x, y = np.meshgrid(CORNER[0] + along, CORNER[1] + along[::-1])
    surface = np.stack([x, y, ground(x, y)], axis=-1)
    transform = rasterio.Affine(PIXEL, 0, CORNER[0], 0, -PIXEL, CORNER[1] + WIDTH)
    with rasterio.open(folder / "data/dem.tif", "w", "GTiff", *x.shape, 1, CRS, transform, "float32") as dem:
        dem.write(surface[..., 2], 1)

    def traces(field: np.ndarray, level: float, **properties: object) -> list[dict]:
        lines = (np.asarray(line)[::6] for line in contour_generator(x, y, field).lines(level))
        return [_feature("LineString", line, properties) for line in lines if len(line) > 1]

    wall = into_hanging_wall(surface)
    pile = np.ma.masked_where(np.abs(wall) < PIXEL, height_in_pile(surface))
    outcrops = CORNER[:2] + np.random.default_rng(0).uniform(0.05, 0.95, (15, 2)) * WIDTH
    maps = {
        "contacts": [trace for unit, base in BASES.items() for trace in traces(pile, base, formation=unit)],
        "orientations": [_feature("Point", at, {"DipDir": BEDDING[0], "Dip": BEDDING[1]}) for at in outcrops],
        "faults": traces(wall, 0, name="Valley fault", DipDir=FAULT_PLANE[0], Dip=FAULT_PLANE[1]),
    }
    for key, features in maps.items():
        layer = {
            "type": "FeatureCollection",
            "crs": {"type": "name", "properties": {"name": CRS}},
            "features": features,
        }
        (folder / f"data/{key}.geojson").write_text(json.dumps(layer), encoding="utf-8")
    model = {key: f"data/{key}.geojson" for key in maps} | {"dem": "data/dem.tif", "contacts_mark": "base"}
    write_config(folder, {name: model | {"stratigraphy": [*BASES, "Basement"]}})


def _feature(kind: str, coordinates: np.ndarray, properties: dict) -> dict:
    geometry = {"type": kind, "coordinates": coordinates.round(2).tolist()}
    return {"type": "Feature", "properties": properties, "geometry": geometry}
