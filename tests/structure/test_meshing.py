from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from strataflow.structure.cutting import below, conform, unzip
from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import XYZ, Observations, table_of
from strataflow.structure.settings import MeshSettings
from strataflow.structure.stratigraphy import Stratigraphy

CUBE = np.array([[0.0, 0, 0], [10, 10, 10]])


def mesh_of(points, bounds=CUBE, tetrahedra=3000):
    contacts = table_of("contacts", pd.DataFrame(points, columns=XYZ).assign(contact=0))
    return build_mesh(Observations(Stratigraphy.of(["A", "B"]), bounds, contacts), MeshSettings(tetrahedra=tetrahedra))


def outer_area(mesh):
    """A face that one tetrahedron alone uses is on the outside, or on a crack."""
    faces = Counter(face for corners in np.sort(mesh.tetrahedra).tolist() for face in combinations(corners, 3))
    a, b, c = mesh.points[[face for face, uses in faces.items() if uses == 1]].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize("seed", range(5))
def test_every_observation_is_a_vertex_and_the_mesh_fills_the_bounds(seed):
    rng = np.random.default_rng(seed)
    low = np.array([612_000, 7_431_000, -300.0])
    bounds = np.array([low, low + 10 ** rng.uniform(0, 5, 3)])
    points = rng.uniform(*bounds, (60, 3))
    points[:10, 2], points[10], points[11] = bounds[1, 2], bounds[0], points[12]  # on a face, on a corner, repeated
    mesh = mesh_of(points, bounds, 20_000)
    assert {*map(tuple, points)} <= {*map(tuple, mesh.points[np.unique(mesh.tetrahedra)])}
    assert mesh.volumes().min() > 0
    assert mesh.volumes().sum() == pytest.approx(np.ptp(bounds, axis=0).prod())
    assert len(mesh.tetrahedra) == pytest.approx(20_000, rel=0.15)


def test_conforming_to_a_sphere_leaves_no_crack():
    mesh = mesh_of([[1.0, 2, 3]])
    cut, level = conform(mesh, np.linalg.norm(mesh.points - 5.1, axis=1) - 3)
    corners = level[cut.tetrahedra]
    assert not ((corners > 0).any(axis=1) & (corners < 0).any(axis=1)).any()
    assert cut.volumes().min() > 0
    assert outer_area(cut) == pytest.approx(600)


def test_the_part_below_a_plane_has_its_volume_and_carries_linear_values():
    mesh = mesh_of([[1.0, 2, 3]])
    mesh.values["linear"] = mesh.points @ [1, 2, 3]
    part = below(mesh, mesh.points @ [-0.31, 0, 1] - 2.03)
    assert part.volumes().sum() == pytest.approx(100 * (2.03 + 0.31 * 5), rel=1e-4)
    assert part.values["linear"] == pytest.approx(part.points @ [1, 2, 3])


def test_unzipping_opens_two_walls():
    mesh = mesh_of([[1.0, 2, 3]])
    mesh, level = conform(mesh, mesh.points[:, 0] - 4.3)
    parted, east = unzip(mesh, level[mesh.tetrahedra].sum(axis=1) > 0, np.ones(len(level), bool))
    assert outer_area(parted) == pytest.approx(800)
    assert set(east[parted.tetrahedra].sum(axis=1)) == {0, 4}
