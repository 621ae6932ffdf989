"""Fit each fault's surface, and cut the mesh along it so that no edge of the graph crosses a fault."""

from dataclasses import replace
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd
from scipy import sparse

from strataflow.structure.cutting import conform, unzip
from strataflow.structure.geometry import in_plane
from strataflow.structure.graph import half_width, normalise
from strataflow.structure.kernels.equations import STEP, Sites
from strataflow.structure.kernels.evidence import HANGING, Directions, Evidence
from strataflow.structure.kernels.fitting import fit
from strataflow.structure.kernels.network import Ensemble
from strataflow.structure.kernels.settings import KernelSettings
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import VECTOR, XYZ, Observations


def _unfaulted(coordinates: np.ndarray, contact: int = -1) -> Sites:
    return Sites.at(coordinates, np.zeros((len(coordinates), 0)), contact)


def fit_fault(picks: pd.DataFrame, bounds: np.ndarray) -> Ensemble:
    """A level that is about the distance into the hanging wall, in normalised units."""
    picks = picks.sort_values(XYZ)
    points, dipping = normalise(picks[XYZ].to_numpy(), bounds), picks.vx.notna().to_numpy()
    normals = picks[VECTOR].to_numpy()[dipping]
    if len(normals):
        pole = np.linalg.eigh(normals.T @ normals)[1][:, -1]
        normals = normals * np.where(normals @ pole * (pole @ HANGING) < 0, -1, 1)[:, None]
    table = pd.DataFrame(normals, columns=VECTOR).assign(cosine=1.0, weight=picks.weight.to_numpy()[dipping])
    ring = STEP * np.vstack([np.zeros(3), np.eye(3)])
    directions = Directions(
        table,
        _unfaulted(points[dipping]),
        _unfaulted((points[dipping, None] + ring).reshape(-1, 3)),
        sparse.kron(sparse.eye_array(len(normals)), np.column_stack([-np.ones(3), np.eye(3)]) / STEP, "csr"),
        np.arange(len(normals)).repeat(len(ring)),
    )
    sites, nowhere = _unfaulted(points, 0), np.zeros(0)
    weights, variances = picks.weight.to_numpy(), np.zeros(len(points))
    evidence = Evidence(sites, 1, weights, variances, directions, sites[:0], nowhere, sheet=True)
    return fit(evidence, KernelSettings(members=1, scales=4, steps=30, robust=False), lambda *_: None)


def _reach(coordinates: np.ndarray, picks: np.ndarray, normal: np.ndarray, tip: float) -> np.ndarray:
    """The share of its full throw that a finite fault has: 1 midway along its strike, easing to 0 at each tip.

    An end that lies beyond the model is no tip.
    """
    strike = in_plane(normal[None])[0][0]
    along, picked = coordinates @ strike, picks @ strike
    start, end = picked.min() - tip, picked.max() + tip
    ends = [(along - start, start > along.min()), (end - along, end < along.max())]
    easing = (end - start) / max(sum(is_tip for _, is_tip in ends), 1)
    reach = np.ones(len(along))
    for inward, is_tip in ends:
        reach *= np.sin(np.pi / 2 * (inward / easing).clip(0, 1)) ** 2 if is_tip else 1
    return reach


def cut_by_faults(mesh: Mesh, observations: Observations) -> Mesh:
    """The mesh with `sides`, and `fault_levels` (nodes, faults): metres into each fault's hanging wall."""
    bounds, names, settings = observations.bounds, list(observations.fault_settings), observations.fault_settings
    picks = [observations.faults[observations.faults.fault == index] for index in range(len(names))]
    surfaces = [fit_fault(rows, bounds) for rows in picks]
    empty = np.zeros((len(mesh.points), len(names)))
    mesh = replace(mesh, values={"sides": empty, "fault_levels": empty.copy(), "walls": empty.copy()})
    for name in TopologicalSorter({name: fault.ends_on for name, fault in settings.items()}).static_order():
        index, fault = names.index(name), settings[name]
        picked = normalise(picks[index][XYZ].to_numpy(), bounds)
        level = surfaces[index].levels(_unfaulted(normalise(mesh.points, bounds)))[:, 0]
        mesh, level = conform(mesh, level)
        mesh.values["fault_levels"][:, index] = level * half_width(bounds)
        reach = np.ones(len(level))
        if fault.tip:
            normal = surfaces[index].members[0].layer.body.up
            reach = _reach(normalise(mesh.points, bounds), picked, normal, fault.tip / half_width(bounds))
        for other in map(names.index, fault.ends_on):
            in_hanging_wall = surfaces[other].levels(_unfaulted(picked))[:, 0].mean() > 0
            reach *= mesh.values["walls"][:, other] == in_hanging_wall
        mesh.values["sides"][:, index] = reach
        mesh, hanging = unzip(mesh, level[mesh.tetrahedra].sum(axis=1) > 0, reach > 0)
        mesh.values["sides"][:, index] *= hanging
        mesh.values["walls"][:, index] = hanging
    del mesh.values["walls"]
    return mesh
