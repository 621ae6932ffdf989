"""Sample a synthetic shape as a geologist would, and write it as a project with the truth beside the data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyvista as pv
import yaml

from strataflow.structure.observations import XYZ
from strataflow.structure.shapes import SHAPES, UNITS, Field, Shape
from strataflow.structure.stratigraphy import Stratigraphy
from strataflow.structure.surfaces import contact_surfaces, save_surfaces
from strataflow.tables import write_csv


@dataclass(frozen=True)
class Survey:
    """How a shape is sampled. The default counts are the paper's."""

    contacts: int = 67
    dips: int = 50
    units: int = 44  # along four vertical holes
    holes: int = 0  # if not 0, all contacts come from this many vertical holes, in three clusters
    contact_noise: float = 0.0  # metres
    dip_noise: float = 0.0  # degrees


def stratigraphy_of(shape: Shape) -> Stratigraphy:
    relations = {key: shape.settings.get(key, ()) for key in ("unconformities", "onlaps", "intrusions")}
    return Stratigraphy.of(shape.settings.get("stratigraphy", UNITS), "base", **relations)


def _anywhere(shape: Shape, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.uniform(shape.bounds[0], shape.bounds[1], (count, 3))


def _gradient(field: Field, points: np.ndarray) -> np.ndarray:
    return np.column_stack([(field(points + step) - field(points - step)) / 2e-4 for step in 1e-4 * np.eye(3)])


def _onto(field: Field, points: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of `points` that Newton's method brings onto the field's zero within the bounds, and the normals there."""
    for _ in range(12):
        gradients = _gradient(field, points)
        points = points - gradients * (field(points) / (1e-12 + (gradients**2).sum(axis=1)))[:, None]
    points = points[(np.abs(field(points)) < 1e-6) & ((bounds[0] < points) & (points < bounds[1])).all(axis=1)]
    gradients = _gradient(field, points)
    return points, gradients / np.linalg.norm(gradients, axis=1, keepdims=True)


def _attitudes(normals: np.ndarray) -> dict[str, np.ndarray]:
    polarity = np.where(normals[:, 2] < 0, -1, 1)
    east, north, up = (normals * polarity[:, None]).T
    dip = np.degrees(np.arctan2(np.hypot(east, north), up))
    return {"dip_direction": np.degrees(np.arctan2(east, north)) % 360, "dip": dip, "polarity": polarity}


def points_on_contacts(shape: Shape, count: int, rng: np.random.Generator, dip_noise: float = 0) -> pd.DataFrame:
    """Random points, with their dips, on the parts of contacts that are preserved."""
    order, tables = stratigraphy_of(shape), []
    for index, contact in enumerate(order.contacts):
        starts = _anywhere(shape, count // 2 + 50, rng)
        points, normals = _onto(lambda p, index=index: shape.levels(p)[:, index], starts, shape.bounds)  # type: ignore[misc]
        above, below = (order.unit_at(shape.levels(points + step * normals)) for step in (1e-3, -1e-3))
        preserved = (above <= index) & (below > index)
        normals = normals + rng.normal(0, np.radians(dip_noise), normals.shape)
        tables.append(pd.DataFrame(points, columns=XYZ).assign(**_attitudes(normals), unit=contact.name)[preserved])
    return pd.concat(tables).sample(count, random_state=rng)


def _drilled_contacts(shape: Shape, holes: int, rng: np.random.Generator) -> pd.DataFrame:
    low, high = shape.bounds
    collars = (rng.uniform(0.2, 0.8, (3, 2))[np.arange(holes) % 3] + rng.normal(0, 0.12, (holes, 2))).clip(0.02, 0.98)
    order, heights, rows = stratigraphy_of(shape), np.linspace(high[2], low[2], 6000), []
    for hole, collar in enumerate(low[:2] + collars * (high - low)[:2]):
        path = np.column_stack([np.tile(collar, (len(heights), 1)), heights])
        levels = shape.levels(path)
        units = order.unit_at(levels)
        for step in np.flatnonzero(np.diff(units)):
            if (np.abs(levels[step] - levels[step + 1]) < 1).all():  # otherwise it is a fault
                name = order.contacts[units[step : step + 2].min()].name
                rows.append([*path[step : step + 2].mean(axis=0), name, f"DH{hole + 1}"])
    return pd.DataFrame(rows, columns=[*XYZ, "unit", "hole"])


def _units_at(shape: Shape, points: np.ndarray) -> pd.DataFrame:
    order = stratigraphy_of(shape)
    return pd.DataFrame(points, columns=XYZ).assign(unit=np.array(order.units)[order.unit_at(shape.levels(points))])


def observe(shape: Shape, survey: Survey, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """The tables that a user would bring, under their keys in the config. Empty ones are left out."""
    if survey.holes:
        contacts = _drilled_contacts(shape, survey.holes, rng)
    else:
        contacts = points_on_contacts(shape, survey.contacts, rng)[[*XYZ, "unit"]]
    contacts[XYZ] = (contacts[XYZ] + rng.normal(0, survey.contact_noise, (len(contacts), 3))).clip(
        *shape.bounds, axis=1
    )
    collars = _anywhere(shape, 4, rng)
    samples = collars[np.arange(survey.units) % 4]
    samples[:, 2] = np.linspace(shape.bounds[0, 2], shape.bounds[1, 2], survey.units + 2)[1:-1]
    tables = {
        "contacts": contacts,
        "orientations": points_on_contacts(shape, survey.dips, rng, survey.dip_noise),
        "units": _units_at(shape, samples),
    }
    picks = {name: _onto(wall, _anywhere(shape, 200, rng), shape.bounds)[0] for name, wall in shape.faults.items()}
    if picks:
        tables["faults"] = pd.concat(
            pd.DataFrame(at[:14], columns=XYZ).assign(fault=name) for name, at in picks.items()
        )
    return {key: table for key, table in tables.items() if len(table)}


def true_surfaces(shape: Shape, nodes: int = 70) -> dict[str, pv.PolyData]:
    """Contoured on a grid of `nodes` a side, so a fault shows as a ramp one cell wide."""
    grid = pv.RectilinearGrid(*np.linspace(shape.bounds[0], shape.bounds[1], nodes).T)
    return contact_surfaces(grid, shape.levels(np.asarray(grid.points)), stratigraphy_of(shape))


def write_case(folder: Path, name: str, survey: Survey | None = None, seed: int = 0) -> dict[str, Any]:
    """Write one of SHAPES as `folder`/data, and return the config of a model of it.

    The truth goes to holdout.csv (contacts) and holdout_units.csv, which the config does not name.
    """
    rng = np.random.default_rng(seed)
    shape = SHAPES[name](rng)
    tables = observe(shape, survey or Survey(), rng)
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for key, table in tables.items():
        write_csv(table.round(4), folder / "data" / f"{key}.csv")
    write_csv(points_on_contacts(shape, 1000, rng)[[*XYZ, "unit"]].round(4), folder / "holdout.csv")
    write_csv(_units_at(shape, _anywhere(shape, 1000, rng)).round(4), folder / "holdout_units.csv")
    model = {key: f"data/{key}.csv" for key in tables}
    return model | {"stratigraphy": UNITS, "contacts_mark": "base", "bounds": shape.bounds.tolist()} | shape.settings


def write_true_surfaces(folder: Path, name: str, seed: int = 0) -> None:
    """UNIT.vtu for each contact of the case that `write_case` writes with this seed."""
    save_surfaces(true_surfaces(SHAPES[name](np.random.default_rng(seed))), folder)


def write_config(folder: Path, models: dict[str, dict[str, Any]]) -> None:
    (folder / "config").mkdir(exist_ok=True)
    text = yaml.safe_dump({"models": models}, sort_keys=False, default_flow_style=None)
    (folder / "config/config.yaml").write_text(f"# Synthetic data, written by strataflow.\n{text}", encoding="utf-8")


def write_example(folder: Path, name: str) -> None:
    survey = Survey(contacts=150, dips=60) if name in ("fault_network", "fault_tip", "intrusion") else Survey()
    truth = {"withheld": "holdout.csv"}
    if "fault" not in name:
        truth["true_surfaces"] = "true_surfaces"
        write_true_surfaces(folder / "true_surfaces", name)
    write_config(folder, {name: write_case(folder, name, survey) | truth})
