"""Planes and lines as unit vectors. x is east, y north and z up, and angles are degrees."""

import numpy as np
from numpy.typing import ArrayLike

UP = np.array([0.0, 0.0, 1.0])


def normal_of(dip_direction: ArrayLike, dip: ArrayLike) -> np.ndarray:
    """(..., 3). A dip beyond 90 turns on over: 315 towards 090 is 45 towards 270."""
    angles = np.radians(np.array(np.broadcast_arrays(dip_direction, dip), float))
    bearing, tilt = angles[0], angles[1]
    return np.stack([np.sin(tilt) * np.sin(bearing), np.sin(tilt) * np.cos(bearing), np.cos(tilt)], axis=-1)


def line_of(trend: ArrayLike, plunge: ArrayLike) -> np.ndarray:
    """(..., 3), pointing down the plunge."""
    return normal_of(trend, np.add(plunge, 90))


def in_plane(normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The strike and the dip vector of planes with these unit `normals` (planes, 3)."""
    strikes = np.cross(UP, normals)
    strikes[np.linalg.norm(strikes, axis=1) < 1e-9] = [1, 0, 0]
    strikes /= np.linalg.norm(strikes, axis=1, keepdims=True)
    return strikes, np.cross(strikes, normals)


def plane_through(points: np.ndarray) -> np.ndarray:
    """The unit normal, of either sense, of the plane that best fits `points` (points, 3)."""
    return np.linalg.eigh(np.cov(points.T))[1][:, 0]
