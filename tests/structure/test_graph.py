import numpy as np
import pytest
from scipy.spatial import Delaunay
from strataflow.structure.graph import Graph, cotangent_weights, half_width, normalise
from strataflow.structure.mesh import Mesh

CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T


@pytest.fixture(scope="module")
def mesh():
    points = np.concatenate([CORNERS, np.random.default_rng(0).uniform(0.05, 0.95, (60, 3))]) * [400, 200, 100]
    return Mesh(points + np.array([5e5, 7e6, -300]), Delaunay(points).simplices.astype(np.int64))


def test_the_longest_axis_spans_minus_one_to_one_and_the_others_keep_their_proportion():
    bounds = np.array([[5e5, 7e6, -300], [500400, 7000200, -200]])
    assert normalise(bounds, bounds) == pytest.approx(np.array([[-1, -0.5, -0.25], [1, 0.5, 0.25]]))
    assert half_width(bounds) == 200


def test_cotangent_weights_of_a_regular_and_a_right_angled_tetrahedron():
    regular = np.array([[1.0, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    expected = np.sqrt(8) / np.tan(np.arccos(1 / 3)) / 6
    assert cotangent_weights(regular, np.array([[0, 1, 2, 3]]))[0] == pytest.approx([expected] * 6)
    right = np.vstack([np.zeros(3), np.eye(3)])
    assert cotangent_weights(right, np.array([[0, 1, 2, 3]]))[0] == pytest.approx([1 / 6] * 3 + [0] * 3)


def test_cotangent_weights_are_minus_the_finite_element_stiffness(mesh):
    graph = Graph.of(mesh, cotangent=True)
    stiffness = np.zeros(graph.adjacency.shape)
    for corners in mesh.tetrahedra:
        matrix = np.column_stack([np.ones(4), graph.coordinates[corners]])
        slopes = np.linalg.inv(matrix)[1:]
        stiffness[np.ix_(corners, corners)] += abs(np.linalg.det(matrix)) / 6 * slopes.T @ slopes
    np.fill_diagonal(stiffness, 0)
    assert graph.adjacency.toarray() == pytest.approx(-stiffness, abs=1e-9)


def test_unit_weights_join_just_the_nodes_that_share_a_tetrahedron(mesh, tmp_path):
    Graph.of(mesh).save(tmp_path / "graph")
    expected = np.zeros((len(mesh.points),) * 2)
    for corners in mesh.tetrahedra:
        expected[np.ix_(corners, corners)] = 1 - np.eye(4)
    assert np.array_equal(Graph.load(tmp_path / "graph").adjacency.toarray(), expected)


def test_gradients_are_exact_for_a_plane_and_least_squares_otherwise(mesh):
    graph, nodes = Graph.of(mesh), np.array([30, 0, 11, 30])
    operator, at = graph.gradient_operator(nodes), graph.coordinates
    assert (operator @ (at @ [2, -3, 0.5] + 7)).reshape(-1, 3) == pytest.approx(np.tile([2, -3, 0.5], (4, 1)))
    field = np.sin(3 * at[:, 0]) * at[:, 2]
    for node, gradient in zip(nodes, (operator @ field).reshape(-1, 3), strict=True):
        around = np.flatnonzero(graph.adjacency.toarray()[node])
        assert gradient == pytest.approx(np.linalg.lstsq(at[around] - at[node], field[around] - field[node])[0])
