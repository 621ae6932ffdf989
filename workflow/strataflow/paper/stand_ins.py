"""Synthetic data in place of Hillier's, with the counts that the paper gives."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.paper.runs import SITES
from strataflow.structure.observations import XYZ
from strataflow.structure.shapes import SHAPES, Shape
from strataflow.structure.synthetic import Survey, observe, points_on_contacts
from strataflow.tables import write_csv

MINE = np.array([4200.0, 5500.0])
OUTCROP = 3000, 3600  # metres: the range of elevations at which beds are exposed
DIP_NOISE = 12  # degrees


def _anticline() -> Shape:
    """Six contacts, 450 m apart, in a regional anticline that plunges north, with a lesser fold on it."""

    def levels(points: np.ndarray) -> np.ndarray:
        x, y, z = (points - [5000, 5000, 0]).T
        uplift = 1000 * np.cos(x / 1700) + 100 * np.sin(x / 500) - 0.1 * y
        return (z - uplift)[:, None] - (3400 - 450 * np.arange(6))

    return Shape(levels)


def true_shape(case: str) -> Shape:
    units, corner = SITES[case]
    shape = _anticline() if case == "purcell" else SHAPES[case](np.random.default_rng(0))
    return replace(shape, settings={"stratigraphy": units}, bounds=np.array([(0, 0, 0), corner], float))


def _mine_and_outcrops(shape: Shape, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """103 contacts, of which 60 lie under one small area, and 187 noisy dips at nearly one elevation."""
    points = points_on_contacts(shape, 6000, rng, DIP_NOISE)
    exposed = points.z.between(*OUTCROP)
    drilled = points[(points.z < OUTCROP[0]) & (np.linalg.norm(points[["x", "y"]] - MINE, axis=1) < 1200)]
    contacts = pd.concat([drilled[:60], points[exposed][:43]])
    return {"contacts": contacts[[*XYZ, "unit"]], "orientations": points[exposed][43 : 43 + 187]}


def write_stand_in(folder: Path, case: str) -> None:
    shape, rng = true_shape(case), np.random.default_rng(1)
    survey = Survey() if case == "fold" else Survey(units=0)
    tables = _mine_and_outcrops(shape, rng) if case == "purcell" else observe(shape, survey, rng)
    folder.mkdir(parents=True, exist_ok=True)
    for key, table in tables.items():
        write_csv(table.round(4), folder / f"{key}.csv")
