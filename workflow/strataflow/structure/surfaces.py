"""Contacts and faults as triangles, with the parts cut away that younger events removed."""

from pathlib import Path
from typing import TypeVar

import numpy as np
import pyvista as pv

from strataflow.files import file_name
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations
from strataflow.structure.stratigraphy import Stratigraphy

Shape = TypeVar("Shape", bound=pv.DataSet)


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


def _carrying(shape: Shape, limits: list[np.ndarray], **values: np.ndarray) -> Shape:
    shape = shape.copy(deep=False)
    shape.point_data.clear()
    shape.point_data.update({f"limit {number}": limit for number, limit in enumerate(limits)} | values)
    return shape


def _clipped(surface: pv.PolyData, limits: int) -> pv.PolyData:
    """The part of a surface on which all the limits that it carries are positive."""
    for name in (f"limit {number}" for number in range(limits)):
        if surface.n_cells:
            surface = surface.clip_scalar(scalars=name, invert=False, value=0.0)
        if surface.n_cells:
            del surface.point_data[name]
    if not surface.n_cells:
        return surface
    # Where a surface grazes a node its triangles collapse, and mining packages reject those.
    return surface.triangulate().clean(tolerance=1e-5, absolute=True, polys_to_lines=False, lines_to_points=False)


def zero_surface(grid: pv.DataSet, level: np.ndarray, limits: list[np.ndarray], **values: np.ndarray) -> pv.PolyData:
    """Where `level` is zero and all `limits` are positive, with `values` carried along as point data."""
    surface = _carrying(grid, limits, level=level, **values).contour([0.0], scalars="level")
    if surface.n_cells:
        del surface.point_data["level"]
    return _clipped(surface, len(limits))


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


def fault_triangles(mesh: Mesh, fault: int) -> np.ndarray:
    """The faces (2, triangles, 3) on a fault: by their footwall nodes, and by their hanging-wall nodes."""
    foot, hanging = mesh.walls(fault)
    twin = np.full(len(mesh.points), -1)
    twin[foot] = hanging
    touching = mesh.tetrahedra[(twin[mesh.tetrahedra] >= 0).sum(axis=1) == 3]
    faces = touching[twin[touching] >= 0].reshape(-1, 3)
    return np.array([faces, twin[faces]])


def fault_surfaces(mesh: Mesh, observations: Observations) -> dict[str, pv.PolyData]:
    """Each fault, as far as it reaches: below the ground, and within the series that it cuts."""
    surfaces, order = {}, observations.stratigraphy
    for index, (name, fault) in enumerate(observations.fault_settings.items()):
        nodes, faces = np.unique(fault_triangles(mesh, index)[0], return_inverse=True)
        if not len(nodes):
            continue
        points = mesh.points[nodes]
        limits = [observations.terrain.elevation(points) - points[:, 2]] if observations.terrain else []
        if fault.cuts:
            youngest = min(
                order.series_of_unit(order.units.index(unit)) % (order.series_count + 1) for unit in fault.cuts
            )
            covers = [n for n, c in enumerate(order.contacts) if c.series < youngest and c.kind != "conformable"]
            limits += list(np.nan_to_num(-mesh.values["levels"][nodes][:, covers].T, nan=1))
        surface = pv.PolyData.from_regular_faces(points, faces.reshape(-1, 3).tolist())
        surfaces[name] = _clipped(_carrying(surface, limits), len(limits))
    return {name: surface for name, surface in surfaces.items() if surface.n_cells}


def distances(points: np.ndarray, surface: pv.PolyData | None) -> np.ndarray:
    """Metres from each point to the nearest place on the triangles; NaN without a surface."""
    if surface is None or not len(points):
        return np.full(len(points), np.nan)
    # Not compute_implicit_distance, which goes far wrong beside a collapsed triangle.
    nearest = np.atleast_2d(surface.find_closest_cell(points, return_closest_point=True)[1])  # type: ignore[index]
    return np.linalg.norm(nearest - points, axis=1)


def centres_and_areas(surface: pv.PolyData) -> tuple[np.ndarray, np.ndarray]:
    """Of each triangle."""
    a, b, c = np.asarray(surface.points, float)[np.asarray(surface.regular_faces, np.int64)].swapaxes(0, 1)
    return (a + b + c) / 3, np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


def spread_by_area(centres: np.ndarray, areas: np.ndarray, count: int) -> np.ndarray:
    return centres[np.random.default_rng(0).choice(len(areas), count, p=areas / areas.sum())]


def save_surfaces(surfaces: dict[str, pv.PolyData], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, surface in surfaces.items():
        surface.cast_to_unstructured_grid().save(folder / f"{file_name(name)}.vtu")
