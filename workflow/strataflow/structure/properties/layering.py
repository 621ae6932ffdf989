"""A mesh for a property: finest across the beds, with each node's height in the model's stratigraphy."""

from dataclasses import replace

import numpy as np
import pandas as pd

from strataflow.structure.faults import cut_by_faults
from strataflow.structure.mesh import Mesh
from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import Observations
from strataflow.structure.products.sampling import Sampler
from strataflow.structure.settings import MeshSettings
from strataflow.structure.stratigraphy import Stratigraphy

MOST_STRETCH = 4  # no axis has more than this many times the cells of another


def stratigraphic_height(values: dict[str, np.ndarray], stratigraphy: Stratigraphy) -> np.ndarray:
    """For each point, the share of the points that lie in older rock: series by series, and within one by its field."""
    own = stratigraphy.unit_series[stratigraphy.unit_at(values["levels"])]
    if "fields" in values:
        field = np.nan_to_num(values["fields"][np.arange(len(own)), own])
    else:
        field = np.nansum(values["levels"], axis=1)
    # Rock below the last erosion surface has no series, and is the oldest.
    age = np.where(own < 0, stratigraphy.series_count, own)
    return (pd.Series(field).rank() - age * len(own)).rank().to_numpy() / len(own)


def _beds_crossed(sampler: Sampler, observations: Observations) -> np.ndarray:
    """How much stratigraphy a line through the model crosses, along x, y and z, as a share of the most."""
    shape = (24, 24, 24)
    low, high = observations.bounds
    points = low + (np.indices(shape).reshape(3, -1).T + 0.5) / shape * (high - low)
    height = stratigraphic_height(sampler(points), observations.stratigraphy).reshape(shape)
    crossed = np.array([np.abs(np.diff(height, axis=axis)).mean() for axis in range(3)]) + 1e-9
    return crossed / crossed.max()


def _off_faults(mesh: Mesh) -> np.ndarray:
    """The nodes, with each of a pair on a fault moved a little into its own wall."""
    _, place, counts = np.unique(mesh.points, axis=0, return_inverse=True, return_counts=True)
    paired = counts[place] > 1
    touching = mesh.tetrahedra[paired[mesh.tetrahedra].any(axis=1)]
    corners, shifts = mesh.points[touching], np.zeros_like(mesh.points)
    np.add.at(shifts, touching, corners.mean(axis=1, keepdims=True) - corners)
    uses = np.bincount(touching.ravel(), minlength=len(paired)).clip(1)
    return mesh.points + 0.3 * shifts * (paired / uses)[:, None]


def layered_mesh(model: Mesh, observations: Observations, tetrahedra: int) -> Mesh:
    """A mesh of the model's bounds, cut by its faults, with `height` (nodes,) and the model's `levels`.

    The model's own cells suit its contacts. Beds of a property are thinner, and in flat rock need flatter cells.
    """
    sampler = Sampler(replace(model, values={key: model.values[key] for key in {"fields", "levels"} & {*model.values}}))
    (low, high), box = observations.bounds, _beds_crossed(sampler, observations).clip(1 / MOST_STRETCH)
    empty = Observations(observations.stratigraphy, np.array([np.zeros(3), box]))
    mesh = build_mesh(empty, MeshSettings(tetrahedra=tetrahedra))
    mesh = replace(mesh, points=low + mesh.points / box * (high - low))
    if observations.fault_settings:
        mesh = cut_by_faults(mesh, observations)
    values = sampler(_off_faults(mesh) if observations.fault_settings else mesh.points)
    height = stratigraphic_height(values, observations.stratigraphy)
    return replace(mesh, values={"height": height, "levels": values["levels"]})
