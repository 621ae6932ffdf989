"""Observations attached to the graph's nodes: what both recipes train on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from strataflow.structure.geometry import in_plane
from strataflow.structure.graph import Graph, normalise
from strataflow.structure.observations import VECTOR, XYZ, Observations
from strataflow.structure.stratigraphy import Stratigraphy


def plunge_at(coordinates: np.ndarray, plunges: pd.DataFrame, bounds: np.ndarray) -> np.ndarray:
    """The fold axis at normalised `coordinates`: an inverse-distance mean of nearby axes, whatever their sense."""
    nearest = list(range(1, min(len(plunges), 8) + 1))
    distances, rows = KDTree(normalise(plunges[XYZ].to_numpy(), bounds)).query(coordinates, k=nearest)
    axes = plunges[VECTOR].to_numpy()[rows]
    axes *= np.where(np.einsum("nki,ni->nk", axes, axes[:, 0]) < 0, -1, 1)[..., None]
    mean = np.einsum("nki,nk->ni", axes, plunges.weight.to_numpy()[rows] / (distances**2 + 1e-12))
    return mean / np.linalg.norm(mean, axis=1, keepdims=True)


@dataclass(frozen=True)
class Constraints:
    """The observations' tables with a `node` column, in an order that does not depend on the files'."""

    stratigraphy: Stratigraphy
    contacts: pd.DataFrame  # Eq. 6
    # Eq. 11: the gradient of field `series` makes an angle with this `cosine` to the vector. `kind` is normal (Eq. 12),
    # tangent (Eq. 13) or angle. A foliation gives two tangents.
    directions: pd.DataFrame
    units: pd.DataFrame  # Eq. 14
    plunge: np.ndarray | None  # (nodes, 3): a tangent at every node

    @classmethod
    def of(cls, observations: Observations, graph: Graph) -> "Constraints":
        planes, lines, bounds = observations.planes, observations.lines, observations.bounds
        foliation = planes[~planes.polarised]
        parts = [planes[planes.polarised].assign(cosine=1.0), lines.assign(cosine=np.cos(np.radians(lines.angle)))]
        for tangents in in_plane(foliation[VECTOR].to_numpy()):
            parts.append(foliation.assign(cosine=0.0, **dict(zip(VECTOR, tangents.T, strict=True))))
        directions = pd.concat([part[[*XYZ, *VECTOR, "cosine", "series", "weight", "hole"]] for part in parts])
        directions["cosine"] = directions.cosine.round(12)
        directions["kind"] = np.select([directions.cosine == 1, directions.cosine == 0], ["normal", "tangent"], "angle")
        nodes = KDTree(graph.coordinates, balanced_tree=False)

        def attached(table: pd.DataFrame) -> pd.DataFrame:
            table = table.sort_values(list(table.select_dtypes("number")), ignore_index=True)
            return table.assign(node=nodes.query(normalise(table[XYZ].to_numpy(), bounds))[1])

        plunge = plunge_at(graph.coordinates, observations.plunges, bounds) if len(observations.plunges) else None
        contacts, units = attached(observations.contacts), attached(observations.units)
        return cls(observations.stratigraphy, contacts, attached(directions), units, plunge)
