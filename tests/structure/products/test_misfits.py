from dataclasses import replace

import numpy as np
import pytest
from strataflow.structure.products.misfits import misfits_of, summarise, surface_distances


def vectors(*dips):
    """Normals of planes that dip east by these angles."""
    return {"vx": np.sin(np.radians(dips)), "vy": 0.0, "vz": np.cos(np.radians(dips))}


def test_each_kind_of_misfit_is_the_offset_that_was_put_in(model, beds):
    on, n = np.array([100, 50, 70]), beds.normal
    observed = replace(
        model.observations,
        contacts=beds.table(
            "contacts", [on + 1.5 * n, on - 0.25 * n], contact=0, source=["a.csv, row 2", "a.csv, row 3"]
        ),
        units=beds.table("units", [on + 3 * n, on + 3 * n], unit=[0, 1]),
        planes=beds.table("planes", [on] * 3, **vectors(27, 200, 195), polarised=[True, True, False], series=0),
        lines=beds.table("lines", [on], **vectors(100), angle=90, series=0),
        plunges=beds.table("plunges", [on], **vectors(114)),
        faults=beds.table("faults", [[80, 107, 40], [80, 111, 400]], **vectors(0, 0), fault=0),
    )
    table = misfits_of(replace(model, observations=observed))
    expected = {"contact": [1.5, -0.25], "unit": [0, 3], "plane": [7, 180, 5], "line": [10], "plunge": [4]}
    for kind, misfits in (expected | {"fault": [4, np.nan]}).items():
        assert table.misfit[table.kind == kind].tolist() == pytest.approx(misfits, abs=1e-4, nan_ok=True), kind
    assert table.source[:2].tolist() == ["a.csv, row 2", "a.csv, row 3"]
    summary = summarise(table)
    assert summary["contact"]["mean"] == pytest.approx(0.875)
    assert summary["unit"]["accuracy"] == 0.5
    assert summary["fault"]["unmeasured"] == 1


def test_the_band_reaches_1_645_spreads_to_either_side(model, beds):
    places = np.array([100, 50, 45]) + np.outer([-3.4, -3.2, 0, 3.2, 3.4], beds.normal)
    summary = summarise(misfits_of(model, beds.table("contacts", places, contact=1)))["withheld"]
    assert summary["share_in_90_band"] == 0.6
    assert summary["mean"] == pytest.approx(2.64)


def test_distance_to_a_shifted_copy_and_no_mean_when_a_surface_is_missing(model, beds):
    truth = {name: surface.translate([0, 0, 0.5]) for name, surface in model.surfaces.items()}
    assert surface_distances(model, truth)["mean"] == pytest.approx(0.5 * beds.normal[2], rel=0.01)
    assert surface_distances(replace(model, surfaces=dict([*model.surfaces.items()][:1])), truth)["mean"] is None
