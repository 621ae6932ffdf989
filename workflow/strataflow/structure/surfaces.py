"""Contacts as triangles, with the parts cut away that younger events removed."""

import numpy as np
import pyvista as pv

from strataflow.structure.mesh import Mesh
from strataflow.structure.stratigraphy import Stratigraphy


def as_grid(mesh: Mesh) -> pv.UnstructuredGrid:
    return pv.UnstructuredGrid({pv.CellType.TETRA: mesh.tetrahedra}, mesh.points)


def _merges_with(index: int, stratigraphy: Stratigraphy) -> list[int]:
    """An erosion surface named for the rock below is still that rock's top where a younger one cuts deeper."""
    contacts = stratigraphy.contacts
    if contacts[index].kind != "erosion" or contacts[index].name == stratigraphy.units[index]:
        return []
    return [younger for younger in range(index) if contacts[younger].kind == "erosion"]


def _preserved(levels: np.ndarray, index: int, stratigraphy: Stratigraphy) -> list[np.ndarray]:
    """Levels that must all be positive where contact `index` exists."""
    limits = [levels[:, floor] for floor in stratigraphy.floors(index)]
    for younger, contact in enumerate(stratigraphy.contacts[:index]):
        floors = stratigraphy.floors(younger)
        parallel = contact.kind == "conformable" and contact.series == stratigraphy.contacts[index].series
        # What lies on a floor that is no older than this contact cannot reach it.
        if not parallel and younger not in _merges_with(index, stratigraphy) and not (floors and floors[0] <= index):
            limits.append(-levels[:, [younger, *floors]].min(axis=1))
    return [limit for limit in limits if not np.isnan(limit).all()]


def zero_surface(grid: pv.DataSet, level: np.ndarray, limits: list[np.ndarray], **values: np.ndarray) -> pv.PolyData:
    """Where `level` is zero and all `limits` are positive, with `values` carried along as point data."""
    grid = grid.copy(deep=False)
    grid.point_data.clear()
    grid.point_data.update({"level": level, **{f"limit {n}": limit for n, limit in enumerate(limits)}, **values})
    surface = grid.contour([0.0], scalars="level")
    for number in range(len(limits)):
        if surface.n_cells:
            surface = surface.clip_scalar(scalars=f"limit {number}", invert=False, value=0.0)
    for name in set(surface.point_data) - set(values):
        del surface.point_data[name]
    return surface.triangulate() if surface.n_cells else surface


def contact_surfaces(
    grid: pv.DataSet, levels: np.ndarray, stratigraphy: Stratigraphy, spreads: np.ndarray | None = None
) -> dict[str, pv.PolyData]:
    """Each contact that reaches into the grid, by name."""
    surfaces = {}
    for index, contact in enumerate(stratigraphy.contacts):
        if not np.isnan(levels[:, index]).all():
            level = np.nanmax(levels[:, [index, *_merges_with(index, stratigraphy)]], axis=1)
            values = {} if spreads is None else {"spread": spreads[:, index]}
            surfaces[contact.name] = zero_surface(grid, level, _preserved(levels, index, stratigraphy), **values)
    return {name: surface for name, surface in surfaces.items() if surface.n_cells}
