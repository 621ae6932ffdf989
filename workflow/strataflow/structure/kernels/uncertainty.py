"""From the ensemble's doubt about levels to each surface's spread in metres."""

import numpy as np
from scipy.spatial import KDTree

from strataflow.structure.constraints import Constraints
from strataflow.structure.graph import Graph
from strataflow.structure.kernels.equations import Sites
from strataflow.structure.kernels.network import Ensemble
from strataflow.structure.mesh import Mesh

PLACES = 800  # on each contact, in a mesh of the usual size, at which its spread is worked out
LEARNED = 8  # about how many of a layer's parameters matter


def small_sample_factor(constraints: Constraints, contacts: list[int], series: int) -> float:
    """Roughness that was learned from few holes may itself be wrong, so the spread widens."""
    rows = constraints.contacts[constraints.contacts.contact.isin(contacts)]
    places = rows.hole[rows.hole != ""].nunique() + len(rows.loc[rows.hole == "", ["x", "y"]].drop_duplicates())
    return 1 + LEARNED / max(places + int((constraints.directions.series == series).sum()), LEARNED)


def _places(mesh: Mesh, volumes: np.ndarray, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Random places on the surface as it is drawn: the corners of their tetrahedra, and the corners' weights."""
    above = (level > 0)[mesh.tetrahedra]
    crossed = np.flatnonzero(above.any(axis=1) & ~above.all(axis=1))
    if not len(crossed):
        return np.abs(level).argmin().reshape(1, 1), np.ones((1, 1))
    rng, count = np.random.default_rng(0), int(PLACES * max(1, len(level) / 40_000) ** (2 / 3))
    sizes = volumes[crossed].clip(0)
    corners = mesh.tetrahedra[rng.choice(crossed, count, p=sizes / sizes.sum())]
    levels, weights = level[corners], rng.exponential(size=corners.shape)
    over, under = ((weights * part).sum(axis=1, keepdims=True) for part in (levels.clip(min=0), (-levels).clip(min=0)))
    weights *= np.where(levels > 0, under, over)
    return corners, weights / weights.sum(axis=1, keepdims=True)


def contact_spread(
    ensemble: Ensemble, mesh: Mesh, volumes: np.ndarray, graph: Graph, nodes: Sites, level: np.ndarray, factor: float
) -> np.ndarray:
    """The standard deviation (nodes, 2) of a contact's level and of its position, at the nearest place on it."""
    corners, weights = _places(mesh, volumes, level)
    sites = nodes.between(corners, weights)
    slopes = np.linalg.norm((graph.gradient_operator(corners[:, 0]) @ level).reshape(-1, 3), axis=1).clip(min=1e-2)
    # The surface is drawn flat in each tetrahedron; how far the network is from zero there is the mesh's own error.
    misplaced, deviations = ensemble.estimate(sites)
    places = KDTree(sites.coordinates)
    around = places.query(sites.coordinates, k=list(range(1, min(len(sites), 12) + 1)))[1]
    chords = np.maximum((misplaced[around] ** 2).mean(axis=1), np.mean(misplaced**2))
    deviations = np.sqrt((factor * deviations) ** 2 + chords)
    _, nearest = places.query(graph.coordinates, eps=1)
    return np.column_stack([deviations, deviations / slopes])[nearest]
