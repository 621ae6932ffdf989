"""Where sections and planned holes run."""

from itertools import pairwise

import numpy as np
import pandas as pd

from strataflow.structure.inputs.drillholes import Hole
from strataflow.structure.observations import Observations
from strataflow.structure.products.model import ground
from strataflow.structure.products.settings import PlannedHole

SECTION_SAMPLES = 280  # contacts are contoured between samples, so they come out far finer than this
HOLE_SAMPLES = 4001


def default_lines(observations: Observations, fold_trend: float | None) -> dict[str, np.ndarray]:
    """Two lines (2 ends, xy) through the middle of the data: across and along the folds, or else along the axes."""
    low, high = observations.bounds[:, :2]
    places = np.concatenate([table[["x", "y"]] for table in (observations.contacts, observations.units)])
    middle = np.median(places, axis=0) if len(places) else (low + high) / 2
    middle = middle.clip(low + (high - low) / 10, high - (high - low) / 10)
    trends = {"west-east": 90.0, "south-north": 0.0}
    if fold_trend is not None:
        trends = {"across-folds": (fold_trend + 90) % 180, "along-folds": fold_trend % 180}
    lines = {}
    for name, trend in trends.items():
        heading = np.array([np.sin(np.radians(trend)), np.cos(np.radians(trend))]) + 1e-300
        walls = np.sort((observations.bounds[:, :2] - middle) / heading, axis=0)
        lines[name] = middle + np.outer([walls[0].max(), walls[1].min()], heading)
    return lines


def chainage(line: np.ndarray) -> np.ndarray:
    """Metres along a polyline (corners, xy) to each of its corners."""
    return np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()])


def points_along(line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Even distances along a polyline, and the places (samples, xy) there."""
    corners = chainage(line)
    along = np.linspace(0, corners[-1], SECTION_SAMPLES)
    return along, np.column_stack([np.interp(along, corners, coordinate) for coordinate in line.T])


def project(table: pd.DataFrame, line: np.ndarray, corridor: float) -> pd.DataFrame:
    """The rows within `corridor` of the line, with their `offset`, distance `along` it and its heading `hx`, `hy`."""
    places, nearest, found = table[["x", "y"]].to_numpy(), np.full(len(table), np.inf), np.zeros((len(table), 3))
    for start, end, (before, after) in zip(line, line[1:], pairwise(chainage(line)), strict=False):
        heading = (end - start) / (after - before)
        along = ((places - start) @ heading).clip(0, after - before)
        offsets = np.linalg.norm(places - start - np.outer(along, heading), axis=1)
        closer = offsets < nearest
        nearest[closer], found[closer, 0], found[closer, 1:] = offsets[closer], before + along[closer], heading
    return table.assign(along=found[:, 0], hx=found[:, 1], hy=found[:, 2], offset=nearest)[nearest <= corridor]


def hole_path(hole: PlannedHole, observations: Observations) -> tuple[np.ndarray, np.ndarray]:
    """Even depths along a planned hole, and the points (samples, 3) there."""
    collar = np.append(hole.collar, ground(observations, np.array([hole.collar])))[:3]
    stations = np.array([(0, hole.azimuth, hole.dip), *hole.survey], float)
    stations[:, 2] = np.abs(stations[:, 2])
    depths = np.linspace(0, hole.length, HOLE_SAMPLES)
    return depths, Hole(collar, stations).at(depths)
