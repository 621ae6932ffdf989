from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from strataflow.structure.observations import VECTOR
from strataflow.structure.products.charts import equal_area
from strataflow.structure.products.kent import Kent, fit_series, fold_trend


def test_a_sample_from_a_kent_distribution_gives_back_its_parameters():
    rng = np.random.default_rng(0)
    trials = rng.normal(size=(1_000_000, 3))
    x, y, z = (trials / np.linalg.norm(trials, axis=1, keepdims=True)).T
    poles = np.column_stack([x, y, z])[np.log(rng.random(len(x))) < 100 * (z - 1) + 25 * (x**2 - y**2)]
    turn = Rotation.from_rotvec([0.3, -0.5, 1])
    fit = Kent.fit(turn.apply(poles), np.ones(len(poles)))
    assert (fit.kappa, fit.beta) == pytest.approx((100, 25), rel=0.08)
    assert np.abs(fit.axes @ turn.as_matrix()[:, [2, 0, 1]]) == pytest.approx(np.eye(3), abs=0.05)


@pytest.mark.parametrize(("fan", "polarised"), [(40, True), (130, True), (40, False)])
def test_the_axis_of_a_plunging_fold(model, beds, fan, polarised):
    angles = np.radians(np.linspace(-fan, fan, 30))
    upright = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])  # about an axis that points north
    poles = Rotation.from_euler("xz", [-25, -130], degrees=True).apply(upright)
    poles[::2] *= 1 if polarised else -1
    planes = beds.table(
        "planes", [[1, 1, 1]] * 30, **dict(zip(VECTOR, poles.T, strict=True)), polarised=polarised, series=0
    )
    fits = fit_series(replace(model.observations, planes=planes))
    assert fits[beds.units[0]].figures()["fold_axis"] == pytest.approx({"trend": 130, "plunge": 25})
    assert fits[beds.units[0]].figures()["mean_pole"] == pytest.approx({"trend": 310, "plunge": 65})
    assert fold_trend(fits) == pytest.approx(130)


@pytest.mark.parametrize("count", [8, 30])
def test_a_round_cluster_is_seldom_taken_for_a_fold(count):
    clusters = np.random.default_rng(0).normal([0, 0, 1], 0.2, (300, count, 3))
    clusters /= np.linalg.norm(clusters, axis=2, keepdims=True)
    assert np.mean([Kent.fit(poles, np.ones(count)).fold_axis is not None for poles in clusters]) < 0.1


def test_flat_beds_have_no_fold_axis():
    fit = Kent.fit(np.tile([0.0, 0, 1], (9, 1)), np.ones(9))
    assert fit.fold_axis is None and np.isfinite(fit.kappa)


def test_the_pole_of_a_bed_that_dips_east_plots_west_at_schmidt_s_radius():
    dip = np.radians(50)
    assert equal_area(np.array([np.sin(dip), 0, np.cos(dip)])) == pytest.approx([-np.sqrt(2) * np.sin(dip / 2), 0])
