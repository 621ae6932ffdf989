"""Other tools on our observations: `python -m strataflow.benchmarks.peers TOOL OBSERVATIONS SURFACES`.

Each gives every contact's level on a grid of about 140,000 nodes. Its surfaces are not cut at faults or erosion.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyvista as pv

from strataflow.structure.geometry import plane_through
from strataflow.structure.observations import VECTOR, XYZ, Observations
from strataflow.structure.surfaces import save_surfaces, zero_surface

NODES = 140_000
LEAST_NODES = 20  # along any axis
Levels = dict[str, np.ndarray]


def _named(observed: Observations) -> pd.DataFrame:
    contacts = [observed.stratigraphy.contacts[index] for index in observed.contacts.contact]
    return observed.contacts.assign(name=[c.name for c in contacts], series=[c.series for c in contacts])


def _normals(observed: Observations, series: int, points: pd.DataFrame) -> pd.DataFrame:
    """Both tools need an orientation; a series without any gets a flat one at its middle."""
    planes = observed.planes[(observed.planes.series == series) & observed.planes.polarised]
    return planes if len(planes) else points[XYZ].mean().to_frame().T.assign(vx=0.0, vy=0.0, vz=1.0)


def gempy(observed: Observations, nodes: np.ndarray) -> Levels:
    """With its defaults, and the faults and series."""
    import gempy as gp

    groups = []
    for index, name in enumerate(observed.fault_settings):
        picks = observed.faults[observed.faults.fault == index].assign(name=name)
        pole = plane_through(picks[XYZ].to_numpy())
        groups.append((picks, picks[XYZ].mean().to_frame().T.assign(**dict(zip(VECTOR, pole, strict=True)))))
    for series, points in _named(observed).sort_values("contact").groupby("series"):
        groups.append((points, _normals(observed, int(series), points)))
    points = pd.concat(points for points, _ in groups)
    normals = pd.concat(normals.assign(name=points.name.iloc[0]) for points, normals in groups)
    ids = {name: number + 1 for number, name in enumerate(points.name.unique())}
    frame = gp.data.StructuralFrame.from_data_tables(
        gp.data.SurfacePointsTable.from_arrays(*points[XYZ].to_numpy().T, points.name.tolist(), name_id_map=ids),
        gp.data.OrientationsTable.from_arrays(
            *normals[XYZ + VECTOR].to_numpy().T, normals.name.tolist(), name_id_map=ids
        ),
    )
    extent = observed.bounds.T.ravel()
    model = gp.create_geomodel(project_name="peer", extent=extent, resolution=[2, 2, 2], structural_frame=frame)
    gp.map_stack_to_surfaces(model, {f"group {n}": tuple(p.name.unique()) for n, (p, _) in enumerate(groups)})
    if observed.fault_settings:
        gp.set_is_fault(model, [f"group {number}" for number in range(len(observed.fault_settings))])
    model.interpolation_options.mesh_extraction = False
    gp.set_custom_grid(model.grid, nodes)
    outputs = gp.compute_model(model).octrees_output[0].outputs
    return {
        element.name: output.exported_fields.scalar_field[output.grid.custom_grid_slice]
        - element.scalar_field_at_interface
        for group, output in zip(model.structural_frame.structural_groups, outputs, strict=True)
        for element in group.elements
    }


def _heights(points: pd.DataFrame, normals: pd.DataFrame) -> dict[str, float]:
    """LoopStructural is told each contact's value: here, from thicknesses measured along the nearest dips."""
    from scipy.spatial import KDTree

    heights, above, height = {}, None, 0.0
    for (_, name), rows in points.groupby(["contact", "name"]):
        here = rows[XYZ].to_numpy()
        if above is not None:
            younging = normals[VECTOR].to_numpy()[KDTree(normals[XYZ]).query(here)[1]]
            height -= abs(np.median(((above[KDTree(above).query(here)[1]] - here) * younging).sum(axis=1)))
        heights[name], above = height, here
    return heights


def loopstructural(observed: Observations, nodes: np.ndarray) -> Levels:
    """Its finite-difference interpolator with 50,000 elements, one field a series, without faults."""
    from LoopStructural import GeologicalModel

    levels: Levels = {}
    for series, points in _named(observed).groupby("series"):
        normals = _normals(observed, int(series), points)
        heights = _heights(points, normals)
        table = pd.concat([points[XYZ].assign(val=points.name.map(heights)), normals[XYZ + VECTOR]], ignore_index=True)
        model = GeologicalModel(*observed.bounds)
        table.columns = ["X", "Y", "Z", "val", "nx", "ny", "nz"]
        model.data = table.assign(feature_name="beds")
        model.create_and_add_foliation("beds", interpolatortype="FDI", nelements=50_000)
        field = model.evaluate_feature_value("beds", nodes)
        levels |= {name: field - height for name, height in heights.items()}
    return levels


def spline(observed: Observations, nodes: np.ndarray) -> Levels:
    """SciPy's thin plate, one z(x, y) a contact."""
    from scipy.interpolate import RBFInterpolator

    plan, places = np.unique(nodes[:, :2], axis=0, return_inverse=True)
    by_contact = _named(observed).groupby(["name", "x", "y"]).z.mean().reset_index().groupby("name")
    return {name: nodes[:, 2] - RBFInterpolator(rows[["x", "y"]], rows.z)(plan)[places] for name, rows in by_contact}


PEERS: dict[str, Callable[[Observations, np.ndarray], Levels]] = {
    f.__name__: f for f in (gempy, loopstructural, spline)
}


def main(tool: str, observations: str, surfaces: str) -> None:
    observed = Observations.load(Path(observations))
    extent = np.ptp(observed.bounds, axis=0)
    counts = np.maximum(extent * np.cbrt(NODES / extent.prod()), LEAST_NODES)
    free = counts > LEAST_NODES
    counts[free] *= (NODES / counts.prod()) ** (1 / free.sum())
    # Just inside the bounds, on which LoopStructural gives no value.
    low, high = observed.bounds + np.outer([1e-6, -1e-6], extent)
    grid = pv.RectilinearGrid(*map(np.linspace, low, high, counts.round().astype(int)))
    levels = PEERS[tool](observed, np.asarray(grid.points))
    save_surfaces({name: zero_surface(grid, level, []) for name, level in levels.items()}, Path(surfaces))


if __name__ == "__main__":
    main(*sys.argv[1:])
