import numpy as np
import pandas as pd
import pytest
from strataflow.structure.mesh import Mesh
from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import XYZ, Observations, table_of
from strataflow.structure.products.sampling import sample
from strataflow.structure.settings import MeshSettings
from strataflow.structure.stratigraphy import Stratigraphy


@pytest.mark.parametrize("extent", [(200, 200, 120), (600_000, 900_000, 3000)])
def test_a_linear_level_comes_back_exactly_in_utm_coordinates(extent):
    low, rise = np.array([519_400.0, 7_489_300, -2000]), np.array([0.001, -0.002, 0.5])
    shares = np.random.default_rng(0).random((5000, 3))
    shares[:2000] = shares[:2000].round(1)  # on the faces, edges and corners of the bounds too
    points = low + shares * extent
    contacts = table_of("contacts", pd.DataFrame(points[-50:], columns=XYZ).assign(contact=0))
    observations = Observations(Stratigraphy.of(["A", "B"]), np.array([low, low + extent]), contacts)
    mesh = build_mesh(observations, MeshSettings(tetrahedra=5000))
    mesh.values.update(levels=((mesh.points - low) @ rise)[:, None], unit=np.ones(len(mesh.points), np.uint8))
    values = sample(mesh, np.vstack([points, low - [0, 0, 0.01]]))
    assert values["levels"][:-1, 0] == pytest.approx((points - low) @ rise, abs=1e-6)
    assert values["slopes"][:-1] == pytest.approx(np.linalg.norm(rise))
    assert values["inside"].tolist() == [True] * 5000 + [False]
    assert np.isnan(values["levels"][-1, 0]) and values["unit"][-2:].tolist() == [1, -1]


def test_values_jump_across_paired_nodes():
    face = [[0, 0, 0], [0, 1, 0], [0, 0, 1]]
    points = np.array([*face, [1, 0, 0], *face, [-1, 0, 0]], float)
    mesh = Mesh(points, np.array([[0, 1, 2, 3], [4, 6, 5, 7]]), {"fields": np.repeat([[5.0], [-5.0]], 4, axis=0)})
    assert sample(mesh, np.array([[0.01, 0.2, 0.2], [-0.01, 0.2, 0.2]]))["fields"][:, 0] == pytest.approx([5, -5])
    assert sample(mesh, np.zeros((0, 3)))["fields"].shape == (0, 1)
