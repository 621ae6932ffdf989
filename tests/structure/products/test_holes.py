from dataclasses import replace

import numpy as np
import pytest
from strataflow.structure.products.holes import UNMODELLED, predict_log


def log_of(model, beds, collar, direction, length):
    depths = np.linspace(0, length, 1500)
    return predict_log(model, depths, beds.low + collar + np.outer(depths, direction))


def test_a_vertical_hole_meets_each_contact_with_the_band_of_its_spread(model, beds):
    log = log_of(model, beds, [100, 50, 105], [0, 0, -1], 120)
    assert log.unit.tolist() == [*beds.units, UNMODELLED]
    assert log.top.tolist() == pytest.approx([0, 35, 60, 105], abs=0.05)
    assert log.top[1:3].tolist() == pytest.approx([35, 60], abs=1e-6)
    half = 1.6449 * beds.spread / beds.normal[2]
    assert log.top_shallowest[1:3].tolist() == pytest.approx([35 - half, 60 - half], abs=1e-3)
    assert log.top_deepest[1:3].tolist() == pytest.approx([35 + half, 60 + half], abs=1e-3)
    # Each of its two contacts takes spread / sqrt(2 pi) of the middle unit's thickness.
    assert log.probability[1] == pytest.approx(1 - 2 * half / 1.6449 / np.sqrt(2 * np.pi) / 25, abs=2e-3)


def test_a_fault_that_repeats_a_unit_is_named_and_has_no_band(model, beds):
    log = log_of(model, beds, [100, 71, 105], np.array([0, 1, -1]) / np.sqrt(2), 85)
    assert log.unit.tolist() == [beds.units[n] for n in (0, 1, 0, 1)]
    assert log.top_is.tolist() == ["collar", "contact", "fault", "contact"]
    assert log.top.tolist() == pytest.approx(np.sqrt(2) * np.array([0, 35, 40, 47]), abs=0.05)
    assert log.top_deepest.isna().tolist() == [True, False, True, False]


def test_a_band_that_outruns_the_hole_has_no_end(model, beds):
    log = log_of(model, beds, [100, 50, 105], [0, 0, -1], 36)
    assert log.top_shallowest[1] == pytest.approx(31.5, abs=0.01) and np.isnan(log.top_deepest[1])


def test_a_method_without_uncertainty_claims_none(model, beds):
    values = {name: array for name, array in model.mesh.values.items() if name != "spreads"}
    log = log_of(replace(model, mesh=replace(model.mesh, values=values)), beds, [100, 50, 105], [0, 0, -1], 100)
    assert len(log) == 3 and log[["top_shallowest", "top_deepest", "probability"]].isna().all(axis=None)
