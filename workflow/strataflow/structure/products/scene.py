"""A model's surfaces and contacts, made small enough for the report's 3D view."""

from base64 import b64encode
from typing import Any

import numpy as np
import pyvista as pv

from strataflow.structure.observations import XYZ
from strataflow.structure.products.drawing import on_rim, thinned
from strataflow.structure.products.model import FAULT, Model

MOST_TRIANGLES = 60_000  # over all surfaces: about 0.7 MB of the page
MOST_POINTS = 3000
STEPS = 2**16 - 1  # coordinates are stored as 16-bit shares of the bounds


def _packed(numbers: np.ndarray) -> str:
    return b64encode(np.rint(numbers).clip(0, STEPS).astype("<u2").tobytes()).decode()


def _decimated(surface: pv.PolyData, shares: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Merge the points in each cell of a grid, made coarser until at most that many triangles are left.

    VTK's decimators crash on, or drift from, the collapsed triangles that faults leave.
    """
    triangles = faces = np.asarray(surface.regular_faces, int)
    clusters, cells = np.arange(len(shares)), np.sqrt(most)
    while len(triangles) > most:
        corners = np.floor(shares.clip(0, 1) * cells).astype(int)
        clusters = np.unique(corners @ [1 << 32, 1 << 16, 1], return_inverse=True)[1]
        triangles = clusters[faces]
        triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
        cells *= min(0.97, np.sqrt(most / (len(triangles) + 1)))
    weights = np.where(on_rim(surface), 1e3, 1)  # so that edges stay where they are
    sums = np.column_stack([np.bincount(clusters, weights * share) for share in shares.T])
    used, renumbered = np.unique(triangles, return_inverse=True)
    return (sums / np.bincount(clusters, weights)[:, None])[used], renumbered


def scene_of(model: Model, exaggeration: float) -> dict[str, Any]:
    observed = model.observations
    low, extent = observed.bounds[0], np.ptp(observed.bounds, axis=0)
    sheets = [(name, model.colours[name], surface) for name, surface in model.surfaces.items()]
    sheets += [(f"{name} (fault)", FAULT, surface) for name, surface in model.faults.items()]
    total, contacts = sum(surface.n_cells for _, _, surface in sheets), thinned(observed.contacts, MOST_POINTS)
    names = np.array([contact.name for contact in observed.stratigraphy.contacts], str)[contacts.contact]
    layers = []
    for name, colour, surface in sheets:
        most = min(MOST_TRIANGLES * surface.n_cells // total, STEPS // 3)  # indices have 16 bits too
        vertices, triangles = _decimated(surface, (surface.points - low) / extent, most)
        points = (contacts[XYZ].to_numpy()[names == name] - low) / extent * STEPS
        arrays = {"vertices": vertices * STEPS, "triangles": triangles, "points": points}
        layers.append({"name": name, "colour": colour, **{key: _packed(array) for key, array in arrays.items()}})
    return {"extent": extent.tolist(), "exaggeration": exaggeration, "layers": layers}
