from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from strataflow.structure.constraints import Constraints, plunge_at
from strataflow.structure.geometry import in_plane
from strataflow.structure.graph import Graph
from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import VECTOR, XYZ, Observations, table_of
from strataflow.structure.settings import MeshSettings
from strataflow.structure.stratigraphy import Stratigraphy

BOUNDS = np.array([[1000.0, 2000, 0], [1100, 2100, 50]])


def rows(kind, count, seed, **columns):
    points = np.random.default_rng(seed).uniform(*BOUNDS, (count, 3))
    return table_of(kind, pd.DataFrame(points, columns=XYZ).assign(**columns))


@pytest.fixture(scope="module")
def observations():
    return Observations(
        Stratigraphy.of(["A", "B"]),
        BOUNDS,
        contacts=rows("contacts", 6, 0, contact=0),
        units=rows("units", 2, 1, unit=[0, 1]),
        planes=rows("planes", 2, 2, vx=0.6, vy=0.0, vz=0.8, polarised=[True, False], series=0),
        lines=rows("lines", 2, 3, vx=0.0, vy=1.0, vz=0.0, angle=[90.0, 60.0], series=0),
    )


@pytest.fixture(scope="module")
def mesh(observations):
    return build_mesh(observations, MeshSettings(tetrahedra=600))


def test_strike_is_level_and_dip_runs_down_the_plane():
    strikes, dips = in_plane(np.array([[0.6, 0, 0.8], [0, 0, 1]]))
    assert strikes[0] == pytest.approx([0, 1, 0])
    assert dips[0] == pytest.approx([0.8, 0, -0.6])
    assert abs(np.cross(strikes[1], dips[1])) == pytest.approx([0, 0, 1])


def test_each_row_is_attached_to_the_node_at_its_place(observations, mesh):
    constraints = Constraints.of(observations, Graph.of(mesh))
    for table in (constraints.contacts, constraints.units, constraints.directions):
        assert mesh.points[table.node] == pytest.approx(table[XYZ].to_numpy())


def test_a_foliation_gives_two_tangents_and_a_line_its_cosine(observations, mesh):
    directions = Constraints.of(observations, Graph.of(mesh)).directions
    assert sorted(zip(directions.kind, directions.cosine, strict=True)) == [
        ("angle", 0.5),
        ("normal", 1),
        *[("tangent", 0)] * 3,
    ]
    foliation = directions[directions.x == observations.planes.x[1]]
    assert abs(np.cross(*foliation[VECTOR].to_numpy())) == pytest.approx([0.6, 0, 0.8])


def test_the_order_of_rows_does_not_matter(observations, mesh):
    graph, shuffled = Graph.of(mesh), replace(observations, contacts=observations.contacts[::-1])
    assert Constraints.of(shuffled, graph).contacts.equals(Constraints.of(observations, graph).contacts)


def test_plunges_blend_whatever_their_sense():
    axes = pd.DataFrame({"x": [1000, 1100], "y": 2050, "z": 25, "vx": [0.6, 0.6], "vy": [0.8, -0.8], "vz": 0})
    at_first, halfway = plunge_at(np.array([[-1.0, 0, 0], [0, 0, 0]]), table_of("plunges", axes), BOUNDS)
    assert at_first == pytest.approx([0.6, 0.8, 0], abs=1e-6)
    assert abs(halfway) == pytest.approx([0, 1, 0])
