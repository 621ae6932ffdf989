"""A tetrahedral mesh, with values on its nodes."""

from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import numpy as np

from strataflow.arrays import load_arrays, save_arrays

TETRAHEDRON_EDGES = np.array(list(combinations(range(4), 2)))


@dataclass(frozen=True)
class Mesh:
    """Tetrahedra in the user's coordinates. Nodes on a fault come in pairs, one for each wall, with no edge between.

    `values` has one row a node. A faulted mesh has `sides` (nodes, faults): 0 in the footwall, and 1 in the hanging
    wall, falling to 0 at a fault's tip. A trained model adds:

    - `fields` (nodes, series): the scalar fields, which rise towards younger rock.
    - `levels` (nodes, contacts): zero on each contact and positive on its younger side; NaN for a contact that no data
      constrain. `Stratigraphy.unit_at` turns them into units.
    - `probabilities` (nodes, units), and `unit` (nodes,), which indexes the stratigraphy's units.
    - `spreads` (nodes, contacts), where the method gives them: the standard deviation of each contact's position, in
      metres across it.
    """

    points: np.ndarray  # (nodes, 3), float64
    tetrahedra: np.ndarray  # (tetrahedra, 4), of positive volume
    values: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def sides(self) -> np.ndarray:
        return self.values.get("sides", np.zeros((len(self.points), 0)))

    def volumes(self) -> np.ndarray:
        a, b, c = (self.points[self.tetrahedra[:, corner]] - self.points[self.tetrahedra[:, 0]] for corner in (1, 2, 3))
        return np.einsum("ij,ij->i", np.cross(a, b), c) / 6

    def save(self, path: Path) -> None:
        save_arrays(path, {"points": self.points, "tetrahedra": self.tetrahedra.astype(np.int32), **self.values})

    @classmethod
    def load(cls, path: Path) -> "Mesh":
        arrays, _ = load_arrays(path)
        return cls(arrays.pop("points"), arrays.pop("tetrahedra").astype(np.int64), arrays)
