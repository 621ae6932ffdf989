"""The tables of Hillier et al. (2021). Published values are those in its running text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyvista as pv

from strataflow.paper.tables import side_by_side
from strataflow.structure.gnn.settings import NetworkSettings
from strataflow.structure.products.kent import fit_series
from strataflow.structure.products.misfits import misfits_of, summarise, surface_distances
from strataflow.structure.products.model import Model

Truth = dict[str, pv.PolyData]
DISTANCE, ROUGHNESS, CONTACT_LOSS = "Distance to true surfaces (m)", "Roughness (degrees)", "Interface loss"
PUBLISHED: dict[str, dict[str, object]] = {
    "fold": {"Tetrahedra": 239_784, "Contacts": 67, "Dips": 50, "Unit points": 44, "Epochs": 300, DISTANCE: 1.564},
    "purcell": {"Tetrahedra": 555_396, "Contacts": 103, "Dips": 187, "Epochs": 150, "Kent kappa": 8, "Kent beta": 4},
}
_LOSSES = {"contacts": CONTACT_LOSS, "normals": "Normal loss", "units": "Rock unit loss"}


@dataclass(frozen=True)
class Run:
    model: Model
    training: dict[str, Any]  # the training step's metrics
    network: NetworkSettings | None  # None for the default recipe


def parameters(network: NetworkSettings) -> pd.DataFrame:
    """Table 1."""
    published: dict[str, object] = {"Activation": "PReLU", "Initialisation": "Xavier", "Optimiser": "AdamW"}
    ours = published | {
        "Depth": network.depth,
        "Embedding dimension": network.width,
        "Peak learning rate": network.learning_rate,
        "Weight decay": network.weight_decay,
        "Factor on the rock unit loss": network.loss_weights.units,
    }
    return side_by_side(
        {"Published": published | {"Depth": 3, "Factor on the rock unit loss": 1}, "Paper recipe": ours}
    )


def roughness(surfaces: Truth) -> float | None:
    """The mean angle, over the area, between each triangle and the triangles around it."""
    angles, areas = [], []
    for surface in surfaces.values():
        faces, around = np.asarray(surface.regular_faces, np.int64), np.zeros((surface.n_points, 3))
        a, b, c = np.asarray(surface.points, float)[faces].swapaxes(0, 1)
        normals = np.cross(b - a, c - a)
        np.add.at(around, faces, normals[:, None])
        smooth = around[faces].sum(axis=1)
        angles.append(np.arctan2(np.linalg.norm(np.cross(normals, smooth), axis=1), (normals * smooth).sum(axis=1)))
        areas.append(np.linalg.norm(normals, axis=1))
    return float(np.degrees(np.average(np.concatenate(angles), weights=np.concatenate(areas)))) if areas else None


def _losses(run: Run) -> dict[str, object]:
    """As the equations have them, without our factors."""
    if not run.network:
        return {}
    weights, losses = run.network.loss_weights, run.training["losses"]
    factors = {"contacts": weights.contacts, "normals": weights.orientations, "units": weights.units}
    return {label: losses[key] / factors[key] for key, label in _LOSSES.items() if key in losses}


def _case_column(run: Run, truth: Truth | None) -> dict[str, object]:
    observed, misfits = run.model.observations, summarise(misfits_of(run.model))
    counts = {"Contacts": observed.contacts, "Dips": observed.planes, "Unit points": observed.units}
    column: dict[str, object] = {"Tetrahedra": len(run.model.mesh.tetrahedra)}
    column |= {label: len(rows) for label, rows in counts.items() if len(rows)}
    if fits := fit_series(observed):
        fit = max(fits.values(), key=lambda fit: len(fit.poles))
        column |= {"Kent kappa": fit.kappa, "Kent beta": fit.beta}
    column |= ({"Epochs": run.training["epochs"]} if run.network else {}) | _losses(run)
    for kind, label in (("contact", "Mean contact misfit (m)"), ("plane", "Mean dip misfit (degrees)")):
        column[label] = misfits.get(kind, {}).get("mean")
    return column | ({DISTANCE: surface_distances(run.model, truth)["mean"]} if truth else {})


def case_table(case: str, paper: Run, default: Run, truth: Truth | None) -> pd.DataFrame:
    """Table 2 or Table 3."""
    ours = {"Paper recipe": _case_column(paper, truth), "Default recipe": _case_column(default, truth)}
    return side_by_side({"Published": PUBLISHED[case]} | ours)


def variant_table(runs: Mapping[str, Run], truth: Truth) -> pd.DataFrame:
    """Table 4, by panel."""
    rows = []
    for panel, run in runs.items():
        row: dict[str, object] = {"Panel": panel}
        if network := run.network:
            weights = network.edge_weights if network.convolution == "mean" else f"learned, K = {network.kernels}"
            row |= {"Convolution": network.convolution, "Edge weights": weights, "Width": network.width}
        distance = surface_distances(run.model, truth)["mean"]
        rows.append(row | _losses(run) | {DISTANCE: distance, ROUGHNESS: roughness(run.model.surfaces)})
    return pd.DataFrame(rows, dtype=object)


# Each finding of the appendix says that a measure is lower in the first panels than in the second.
FINDINGS = [
    ("The mixture reproduces the fold better than the mean", DISTANCE, "fghi", "bcde"),
    ("Cotangent weights give smoother surfaces than none", ROUGHNESS, "b", "c"),
    ("A narrow mean is far from the fold", DISTANCE, "b", "d"),
    ("A narrow mixture is far from the fold", DISTANCE, "f", "h"),
    ("A wide mean is smoother than a narrow one", ROUGHNESS, "e", "d"),
    ("A wide mixture is smoother than a narrow one", ROUGHNESS, "i", "h"),
    ("150 epochs are too few for a wide mean to fit the contacts", CONTACT_LOSS, "b", "e"),
    ("A wide mixture fits the contacts better than a wide mean", CONTACT_LOSS, "i", "e"),
]
CLEAR = 1.1  # a smaller ratio counts as no difference


def findings(variants: pd.DataFrame) -> pd.DataFrame:
    """Which of the appendix's findings the runs of Table 4 bear out. A model that lacks a surface is the worst."""
    rows = []
    for finding, measure, *groups in FINDINGS:
        values = variants.set_index("Panel")[measure].astype(float).fillna(np.inf)
        lower, higher = (float(values[list(panels)].mean()) for panels in groups)
        rows.append([finding, measure, " < ".join(groups), lower, higher, "yes" if higher > CLEAR * lower else "no"])
    return pd.DataFrame(rows, columns=["Finding", "Measure", "Expected of panels", "Left", "Right", "Reproduced"])
