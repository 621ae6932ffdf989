"""A model's surfaces and contacts, made small enough for the report's 3D view."""

from base64 import b64encode
from typing import Any

import numpy as np
import pyvista as pv

from strataflow.structure.observations import XYZ
from strataflow.structure.products.drawing import thinned
from strataflow.structure.products.model import FAULT, Model
from strataflow.structure.surfaces import as_grid, zero_surface

MOST_TRIANGLES = 60_000  # over all surfaces: about 0.7 MB of the page
MOST_POINTS = 3000
STEPS = 2**16 - 1  # coordinates are stored as 16-bit shares of the bounds


def _packed(numbers: np.ndarray) -> str:
    return b64encode(np.rint(numbers).clip(0, STEPS).astype("<u2").tobytes()).decode()


def _unit_bases(model: Model) -> dict[str, pv.PolyData]:
    """For a model of units alone, which has no surfaces: where each gives way to older ones."""
    grid, chances = as_grid(model.mesh), model.mesh.values["probabilities"].cumsum(axis=1)
    bases = {name: zero_surface(grid, chances[:, n] - 0.5, []) for n, name in enumerate(list(model.colours)[:-1])}
    return {name: surface for name, surface in bases.items() if surface.n_cells}


def scene_of(model: Model, exaggeration: float) -> dict[str, Any]:
    observed = model.observations
    low, extent = observed.bounds[0], np.ptp(observed.bounds, axis=0)
    sheets = [(name, model.colours[name], surface) for name, surface in (model.surfaces or _unit_bases(model)).items()]
    sheets += [(f"{name} (fault)", FAULT, surface) for name, surface in model.faults.items()]
    total, contacts = sum(surface.n_cells for _, _, surface in sheets), thinned(observed.contacts, MOST_POINTS)
    names = np.array([contact.name for contact in observed.stratigraphy.contacts], str)[contacts.contact]
    layers = []
    for name, colour, surface in sheets:
        small = pv.PolyData.from_regular_faces((surface.points - low) / extent * STEPS, surface.regular_faces)
        if total > MOST_TRIANGLES:
            small = small.decimate_pro(1 - MOST_TRIANGLES / total, splitting=False)
        # Indices have 16 bits too, which a surface of many separate triangles could pass.
        triangles = small.regular_faces[(small.regular_faces <= STEPS).all(axis=1)]
        points = (contacts[XYZ].to_numpy()[names == name] - low) / extent * STEPS
        arrays = {"vertices": small.points, "triangles": triangles, "points": points}
        layers.append({"name": name, "colour": colour, **{key: _packed(array) for key, array in arrays.items()}})
    return {"extent": extent.tolist(), "exaggeration": exaggeration, "layers": layers}
