"""A model's values at any points, by linear interpolation in its tetrahedra."""

import numpy as np
import pyvista as pv
from scipy.sparse import csr_array
from vtkmodules.vtkCommonDataModel import vtkStaticCellLocator

from strataflow.structure.mesh import Mesh

EDGE = 1e-7  # as a share of the bounds: a point this far outside them still counts as on them


class Sampler:
    """Call it with points (points, 3). Keep one to sample a mesh many times: the search tree is built once."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self._low, self._extent = mesh.points.min(axis=0), np.ptp(mesh.points, axis=0)
        # VTK searches in the unit cube, where its tolerances suit UTM coordinates and thin basins alike.
        self._grid = pv.UnstructuredGrid({pv.CellType.TETRA: mesh.tetrahedra}, (mesh.points - self._low) / self._extent)
        self._grid.cell_data["number"] = np.arange(1, len(mesh.tetrahedra) + 1)
        locator = vtkStaticCellLocator()
        locator.SetDataSet(self._grid)
        self._grid.SetCellLocator(locator)

    def __call__(self, points: np.ndarray) -> dict[str, np.ndarray]:
        """Each of the mesh's values, one row a point, with NaN (or -1 for whole numbers) outside the mesh.

        Whole numbers, such as `unit`, are those of the nearest corner; `Stratigraphy.unit_at(values["levels"])` gives
        sharp contacts. Added are `inside` (points,) and `slopes` (points, contacts), each level's rise in one metre.
        """
        found, corners, weights, gradients = self._weights(points)
        values = {}
        for name, at_nodes in self.mesh.values.items():
            if at_nodes.dtype.kind == "f":
                values[name] = np.einsum("nc,nc...->n...", weights, at_nodes[corners])
            else:
                values[name] = at_nodes[corners[np.arange(len(points)), weights.argmax(axis=1)]].astype(int)
        if "levels" in values:
            levels = self.mesh.values["levels"][corners]
            values["slopes"] = np.linalg.norm(gradients.mT @ (levels[:, 1:] - levels[:, :1]), axis=1)
        for array in values.values():
            array[found < 0] = np.nan if array.dtype.kind == "f" else -1
        return values | {"inside": found >= 0}

    def matrix(self, points: np.ndarray) -> csr_array:
        """The same interpolation as a matrix (points, nodes). The row of a point outside the mesh is empty."""
        found, corners, weights, _ = self._weights(points)
        inside = found >= 0
        parts = weights[inside].ravel(), corners[inside].ravel(), np.append(0, 4 * inside.cumsum())
        return csr_array(parts, shape=(len(points), len(self.mesh.points)))

    def _weights(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each point's tetrahedron, its corners (points, 4), their barycentric weights, and gradients of those."""
        found = self._locate(points)
        corners = self.mesh.tetrahedra[found]
        origin = self.mesh.points[corners[:, 0]]
        a, b, c = (self.mesh.points[corners[:, corner]] - origin for corner in (1, 2, 3))
        # The gradients (points, 3 corners, xyz) of the barycentric weights of corners 1 to 3.
        gradients = np.stack([np.cross(b, c), np.cross(c, a), np.cross(a, b)], axis=1)
        gradients /= np.einsum("ni,ni->n", gradients[:, 0], a)[:, None, None]
        shares = np.einsum("nci,ni->nc", gradients, points - origin)
        weights = np.column_stack([1 - shares.sum(axis=1), shares])
        return found, corners, weights, gradients

    def _locate(self, points: np.ndarray) -> np.ndarray:
        """The tetrahedron that holds each point, or -1."""
        if not len(points):
            return np.zeros(0, int)
        in_cube = (points - self._low) / self._extent
        probes = pv.PolyData(in_cube.clip(EDGE, 1 - EDGE)).sample(self._grid, tolerance=EDGE, mark_blank=False)
        return np.where((np.abs(in_cube - 0.5) <= 0.5 + EDGE).all(axis=1), np.asarray(probes["number"]) - 1, -1)


def sample(mesh: Mesh, points: np.ndarray) -> dict[str, np.ndarray]:
    """The values of `mesh` at `points` (points, 3), as `Sampler` describes them."""
    return Sampler(mesh)(points)
