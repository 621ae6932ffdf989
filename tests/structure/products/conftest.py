"""A model known in closed form: three planar beds that dip 20° east, cut by a vertical fault that strikes east."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import pyvista as pv
from pyproj import CRS
from strataflow.structure.cutting import conform, unzip
from strataflow.structure.inputs.settings import FaultSettings
from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import XYZ, Observations, Terrain, table_of
from strataflow.structure.products.model import Model
from strataflow.structure.settings import MeshSettings
from strataflow.structure.stratigraphy import Stratigraphy
from strataflow.structure.surfaces import as_grid, contact_surfaces


@dataclass(frozen=True)
class Beds:
    """Places are metres from `low`. North of the fault, the beds are `throw` lower."""

    low = np.array([519_400.125, 7_489_300.375, -20.0])
    extent = np.array([200.0, 160.0, 120.0])
    units = ("Åre <b>", "=A1", "$x^$ 100/05")
    normal = np.array([np.sin(np.radians(20)), 0, np.cos(np.radians(20))])
    bases = np.array([70.0, 45.0])  # at x = 100
    fault, throw, spread = 111.0, 12.0, 2.0

    def base(self, contact, x, north=False):
        return self.bases[contact] - (x - 100) * np.tan(np.radians(20)) - self.throw * north

    def across(self, places, north=None):
        """Metres (places, contacts) above each base, at right angles to it."""
        north = places[:, 1] > self.fault if north is None else north
        return np.column_stack([places[:, 2] - self.base(n, places[:, 0], north) for n in (0, 1)]) * self.normal[2]

    def ground(self, places):
        return 100 + 0.05 * places[:, 0]

    def table(self, kind, places, **columns):
        return table_of(kind, pd.DataFrame(self.low + np.array(places), columns=XYZ).assign(**columns))


@pytest.fixture(scope="session")
def beds():
    return Beds()


@pytest.fixture(scope="session")
def model(beds):
    order = Stratigraphy.of(beds.units)
    terrain = Terrain(beds.low[0] + np.array([0, 200]), beds.low[1] + np.array([0, 160]), np.array([[80.0, 90]] * 2))
    observed = Observations(
        order,
        np.array([beds.low, beds.low + beds.extent]),
        beds.table("contacts", [[100, 50, 70], [100, 30, 45]], contact=[0, 1]),
        fault_settings={"F/1": FaultSettings()},
        terrain=terrain,
        crs=CRS(28350).to_wkt(),
    )
    mesh = build_mesh(replace(observed, fault_settings={}), MeshSettings(tetrahedra=4000))
    mesh, side = conform(mesh, mesh.points[:, 1] - beds.low[1] - beds.fault)
    mesh, north = unzip(mesh, side[mesh.tetrahedra].sum(axis=1) > 0, side == 0)
    levels = 0.03 * beds.across(mesh.points - beds.low, north)  # not in metres, as a network's are not
    unit = order.unit_at(levels)
    values = {"levels": levels, "fields": levels[:, :1], "unit": unit, "probabilities": np.eye(3)[unit]}
    mesh = replace(mesh, values=values | {"spreads": np.full_like(levels, beds.spread), "sides": 1.0 * north[:, None]})
    fault = pv.RectilinearGrid(
        *(beds.low[0] + np.linspace(0, 200, 41), [beds.low[1] + beds.fault], np.arange(-20.0, 101, 5))
    )
    faults = {"F/1": fault.cast_to_unstructured_grid().extract_surface(algorithm=None).triangulate()}
    return Model(observed, mesh, contact_surfaces(as_grid(mesh), levels, order, mesh.values["spreads"]), faults)


@pytest.fixture(scope="session")
def units_only(model):
    """A model with nothing but its units: no contacts, dips, fields or surfaces."""
    values = {name: model.mesh.values[name] for name in ("unit", "probabilities")}
    return Model(
        Observations(model.observations.stratigraphy, model.observations.bounds),
        replace(model.mesh, values=values),
        {},
        {},
    )
