import numpy as np
import pytest
import pyvista as pv
from strataflow.structure.stratigraphy import ABOVE, BELOW, Stratigraphy
from strataflow.structure.surfaces import contact_surfaces

GRID = pv.RectilinearGrid(*np.linspace([0, 0, 0], [10, 10, 10], 8).T)
X, _, Z = np.asarray(GRID.points).T
FLAT_OVER_RAMP = np.column_stack([Z - 6, Z - X])  # they cross at x = 6


def test_contacts_are_named_for_bases_or_for_tops():
    assert [c.name for c in Stratigraphy.of("ABC", "base").contacts] == ["A", "B"]
    assert [c.name for c in Stratigraphy.of("ABC", "top").contacts] == ["B", "C"]


def test_data_on_the_outermost_contacts_imply_unlisted_rock():
    tops, bases = Stratigraphy.of("AB", "top", observed="AB"), Stratigraphy.of("AB", "base", observed="AB")
    assert (tops.units, bases.units) == ((ABOVE, "A", "B"), ("A", "B", BELOW))
    assert tops.user_index(np.arange(3)).tolist() == [-1, 0, 1]
    assert bases.user_index(np.arange(3)).tolist() == [0, 1, -1]


def test_series_break_at_unconformities_but_not_at_intrusions():
    order = Stratigraphy.of("ABGCDE", unconformities="C", intrusions="G")
    assert [c.series for c in order.contacts] == [0, 0, 1, 0, 2]
    assert [c.series for c in Stratigraphy.of("ABCD", onlaps="B").contacts] == [0, 1, 1]


@pytest.mark.parametrize(
    ("relation", "unit", "ends"),
    [({"unconformities": "A"}, 0, {"A": 10, "B": 6}), ({"onlaps": "B"}, 2, {"A": 6, "B": 10})],
)
def test_erosion_cuts_the_older_contact_and_onlap_the_younger(relation, unit, ends):
    order = Stratigraphy.of("ABC", **relation)
    assert order.unit_at(np.array([[1.0, -1.0]])) == [unit]
    surfaces = contact_surfaces(GRID, FLAT_OVER_RAMP, order)
    assert {name: surface.bounds.x_max for name, surface in surfaces.items()} == pytest.approx(ends)


def test_an_eroded_top_merges_with_a_younger_erosion_surface():
    order = Stratigraphy.of("ABC", "top", unconformities="BC")
    x, _, z = contact_surfaces(GRID, FLAT_OVER_RAMP, order)["C"].points.T
    away_from_the_kink = np.abs(x - 6) > 1.5
    assert z[away_from_the_kink] == pytest.approx(np.minimum(x, 6)[away_from_the_kink])
    assert x.max() == 10
