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
    wall, falling to 0 at a fault's tip, and `fault_levels`: about the distance into each hanging wall, in metres.
    A trained model adds:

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

    def walls(self, fault: int) -> np.ndarray:
        """The pairs of nodes (2, pairs) on a fault: footwall first, then hanging wall."""
        on_fault = np.flatnonzero(self.values["fault_levels"][:, fault] == 0)
        places = self.points.round(5)
        others = np.delete(self.sides[on_fault], fault, axis=1) > 0
        order = on_fault[np.lexsort([self.sides[on_fault, fault], *others.T, *places[on_fault].T])]
        walls = np.array([order[:-1], order[1:]])
        foot, hanging = self.sides[walls, fault]
        return walls[:, (places[walls[0]] == places[walls[1]]).all(axis=1) & (foot == 0) & (hanging > 0)]

    def volumes(self) -> np.ndarray:
        a, b, c = (self.points[self.tetrahedra[:, corner]] - self.points[self.tetrahedra[:, 0]] for corner in (1, 2, 3))
        return np.einsum("ij,ij->i", np.cross(a, b), c) / 6

    def save(self, path: Path) -> None:
        save_arrays(path, {"points": self.points, "tetrahedra": self.tetrahedra.astype(np.int32), **self.values})

    @classmethod
    def load(cls, path: Path) -> "Mesh":
        arrays, _ = load_arrays(path)
        return cls(arrays.pop("points"), arrays.pop("tetrahedra").astype(np.int64), arrays)
