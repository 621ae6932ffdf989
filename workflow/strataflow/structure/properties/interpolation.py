"""Samples are not nodes of the model's mesh, so that a new log never remeshes or retrains the structure."""

import numpy as np
from scipy.sparse import csr_array

from strataflow.structure.products.sampling import Sampler


class Interpolator(Sampler):
    def matrix(self, points: np.ndarray) -> csr_array:
        """(points, nodes): linear interpolation in the tetrahedra. The row of a point outside the mesh is empty."""
        found = self._locate(points)
        inside = found >= 0
        corners = self.mesh.tetrahedra[found[inside]]
        offsets = self.mesh.points[corners] - points[inside, None]
        # The weights add up to 1, and the weighted offsets to 0.
        system = np.concatenate([np.ones((len(corners), 1, 4)), offsets.mT], axis=1)
        parts = np.linalg.inv(system)[:, :, 0].ravel(), corners.ravel(), np.append(0, 4 * inside.cumsum())
        return csr_array(parts, shape=(len(points), len(self.mesh.points)))
