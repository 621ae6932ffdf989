"""The mesh as a graph: normalised coordinates (Eq. 1), edges, their weights (Eq. 3) and gradients (Eq. 8, 9)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from strataflow.arrays import load_arrays, save_arrays
from strataflow.structure.mesh import TETRAHEDRON_EDGES, Mesh


def normalise(points: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Eq. 1: centre on the bounds, and scale all axes alike so that the longest spans -1 to 1."""
    return (points - bounds.mean(axis=0)) / half_width(bounds)


def half_width(bounds: np.ndarray) -> float:
    """Metres in one normalised unit."""
    return float(np.ptp(bounds, axis=0).max() / 2)


def cotangent_weights(points: np.ndarray, tetrahedra: np.ndarray) -> np.ndarray:
    """Eq. 3: each tetrahedron's share (tetrahedra, 6) in the weights of its edges, l_kl cot(theta_kl) / 6."""
    shares = np.empty((len(tetrahedra), 6))
    for edge, (ends, opposite) in enumerate(zip(TETRAHEDRON_EDGES, TETRAHEDRON_EDGES[::-1], strict=True)):
        k = points[tetrahedra[:, opposite[0]]]
        kl, ki, kj = (points[tetrahedra[:, corner]] - k for corner in (opposite[1], *ends))
        first, second = np.cross(kl, ki), np.cross(kl, kj)
        # |first x second| is |kl| times six volumes, so the length cancels.
        shares[:, edge] = np.einsum("ij,ij->i", first, second) / np.abs(np.einsum("ij,ij->i", first, kj)) / 6
    return shares


@dataclass(frozen=True)
class Graph:
    coordinates: np.ndarray  # (nodes, 3), normalised, float64
    sides: np.ndarray  # (nodes, faults), as in Mesh
    adjacency: sparse.csr_array  # (nodes, nodes), symmetric; an edge stays stored even if its weight is zero

    @classmethod
    def of(cls, mesh: Mesh, cotangent: bool = False) -> "Graph":
        """With the weights of Eq. 3 if `cotangent`, and otherwise with unit weights."""
        coordinates = normalise(mesh.points, np.array([mesh.points.min(axis=0), mesh.points.max(axis=0)]))
        i, j = mesh.tetrahedra.astype(np.int32)[:, TETRAHEDRON_EDGES].reshape(-1, 2).T
        shares = cotangent_weights(coordinates, mesh.tetrahedra).ravel() if cotangent else np.ones(len(i), np.int8)
        upper = sparse.csr_array((shares, (np.minimum(i, j), np.maximum(i, j))), shape=(len(coordinates),) * 2).tocoo()
        weights = np.tile(upper.data if cotangent else np.ones(upper.nnz), 2)
        both_ways = np.concatenate([upper.row, upper.col]), np.concatenate([upper.col, upper.row])
        return cls(coordinates, mesh.sides, sparse.csr_array((weights, both_ways), shape=upper.shape))

    def gradient_operator(self, nodes: np.ndarray) -> sparse.csr_array:
        """Eq. 8 and 9 as a matrix (3 * len(nodes), all nodes): `(matrix @ field).reshape(-1, 3)` are the gradients."""
        rows = self.adjacency[nodes]
        owner = np.repeat(np.arange(len(nodes)), np.diff(rows.indptr))
        offsets = self.coordinates[rows.indices] - self.coordinates[nodes[owner]]
        normal_matrices = np.add.reduceat(offsets[:, :, None] * offsets[:, None, :], rows.indptr[:-1])
        shares = np.einsum("eij,ej->ei", np.linalg.pinv(normal_matrices, hermitian=True)[owner], offsets).ravel()
        components = (3 * owner[:, None] + np.arange(3)).ravel()
        where = np.tile(components, 2), np.concatenate([rows.indices, nodes[owner]]).repeat(3)
        shape = 3 * len(nodes), len(self.coordinates)
        return sparse.csr_array((np.concatenate([shares, -shares]), where), shape=shape)

    def save(self, path: Path) -> None:
        edges = {"weights": self.adjacency.data, "neighbours": self.adjacency.indices, "starts": self.adjacency.indptr}
        save_arrays(path, {"coordinates": self.coordinates, "sides": self.sides, **edges})

    @classmethod
    def load(cls, path: Path) -> "Graph":
        arrays, _ = load_arrays(path)
        edges = arrays["weights"], arrays["neighbours"], arrays["starts"]
        shape = (len(arrays["coordinates"]),) * 2
        return cls(arrays["coordinates"], arrays["sides"], sparse.csr_array(edges, shape=shape))
