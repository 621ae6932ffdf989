"""Mesh the bounds with TetGen, so that every observation is a vertex. TetGen is AGPL, and only this module calls it."""

import numpy as np
from scipy.spatial import KDTree
from tetgen import TetGen

from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import XYZ, Observations
from strataflow.structure.settings import MeshSettings

TETRAHEDRA_PER_CELL = 12  # in a body-centred cubic lattice
LEAST_CELLS = 8  # along any axis, so that a thin basin gets flat cells and not a single layer of cubes
MERGE = 1e-4  # in cells: closer points share a vertex
PROBE = 0.02  # in cells: how far from a dip its four neighbours lie
_PROBE_DIRECTIONS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) / np.sqrt(3)


def lattice_shape(extent: np.ndarray, tetrahedra: int) -> np.ndarray:
    """Cells along each axis, as near to cubes as LEAST_CELLS allows."""
    cells = tetrahedra / TETRAHEDRA_PER_CELL
    least = min(LEAST_CELLS, int(np.cbrt(cells)))
    shape = np.ones(3, int)
    shortest_first = np.argsort(extent, kind="stable")
    for done, axis in enumerate(shortest_first):
        size = (extent[shortest_first[done:]].prod() / (cells / shape.prod())) ** (1 / (3 - done))
        shape[axis] = max(least, round(extent[axis] / size))
    return shape


def _lattice(shape: np.ndarray) -> np.ndarray:
    return np.concatenate(
        [np.indices(tuple(shape + 1)).reshape(3, -1).T, np.indices(tuple(shape)).reshape(3, -1).T + 0.5]
    )


def _distinct(points: np.ndarray) -> np.ndarray:
    """Indices of `points` in coordinate order, without those that nearly repeat an earlier one."""
    _, order = np.unique(points, axis=0, return_index=True)
    return np.delete(order, KDTree(points[order]).query_pairs(MERGE, output_type="ndarray")[:, 1])


def _unfaulted_mesh(observations: Observations, settings: MeshSettings) -> Mesh:
    """The Delaunay mesh of the observations and a body-centred lattice, whose tetrahedra are nearly regular."""
    low, high = observations.bounds
    shape = lattice_shape(high - low, settings.tetrahedra)
    cell = (high - low) / shape
    directed = np.concatenate([observations.planes[XYZ], observations.lines[XYZ]])
    fixed = np.concatenate([observations.contacts[XYZ], observations.units[XYZ], directed])
    if settings.refine_at_dips:
        # A small, even ring of neighbours makes Eq. 8 nearly exact where dips were measured.
        probes = directed[:, None] + PROBE * cell * _PROBE_DIRECTIONS
        fixed = np.concatenate([fixed, probes.reshape(-1, 3).clip(low, high)])
    # TetGen works in cells, where the lattice's coordinates are exact and flat cells are cubes.
    fixed = fixed[_distinct((fixed - low) / cell)]
    in_cells = (fixed - low) / cell
    in_cells = np.where(in_cells < MERGE, 0, np.where(in_cells > shape - MERGE, shape, in_cells))
    lattice = _lattice(shape)
    on_hull = ((lattice == 0) | (lattice == shape)).any(axis=1)
    # An observation replaces a lattice node that is close, which would make slivers. The hull's nodes must stay.
    lattice = lattice[KDTree(in_cells).query(lattice, distance_upper_bound=0.3)[0] > np.where(on_hull, MERGE, 0.25)]
    # The wrapper wants a face; with plc off, TetGen ignores it.
    _, tetrahedra, *_ = TetGen(np.concatenate([in_cells, lattice]), np.array([[0, 1, 2]])).tetrahedralize(
        plc=False, quality=False, facesout=True
    )
    return Mesh(np.concatenate([fixed, low + lattice * cell]), tetrahedra.astype(np.int64))


def build_mesh(observations: Observations, settings: MeshSettings) -> Mesh:
    """A mesh of the bounds, cut along any faults."""
    mesh = _unfaulted_mesh(observations, settings)
    if not observations.fault_settings:
        return mesh
    from strataflow.structure.faults import cut_by_faults  # it imports torch, which takes seconds

    return cut_by_faults(mesh, observations)
