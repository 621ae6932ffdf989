"""Fit one series or fault: learn, look again at the directions and outliers, learn on, then honour the unit points."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from scipy import sparse
from threadpoolctl import threadpool_limits

from strataflow.errors import InputError
from strataflow.structure.kernels.equations import SHARED, STEP, Equations, Kind, Sites
from strataflow.structure.kernels.evidence import Evidence, unit_vectors
from strataflow.structure.kernels.layer import Layer
from strataflow.structure.kernels.network import Ensemble, Network, learn
from strataflow.structure.kernels.settings import KernelSettings

FEW = 500  # equations
OUTLIER = 4.0  # standard deviations from what the other observations predict
MOST_SIGNS = 300  # unit points that become equations in one round, worst first


def _younging(network: Network, sites: Sites) -> np.ndarray:
    ends = Sites.join([sites.moved(offset) for offset in STEP * np.vstack([np.zeros(3), np.eye(3)])])
    field = network.levels(ends)[:, SHARED].reshape(4, -1)
    return unit_vectors((field[1:] - field[0]).T)


def _relinearised(evidence: Evidence, network: Network) -> Equations:
    body, centres = network.layer.body, evidence.directions.centres
    nearest = np.abs(network.levels(centres)[:, :-1]).argmin(axis=1) if body.contacts else np.full(len(centres), SHARED)
    return evidence.equations(body, _younging(network, centres), nearest)


def _without_outliers(layer: Layer, equations: Equations) -> Equations:
    """Add just enough noise to each outlier to make it plausible. A second round clears its innocent neighbours."""
    known, extra = equations.rows.variance.to_numpy(), np.zeros(len(equations))
    observed = equations.rows.kind.isin([Kind.CONTACT, Kind.DIRECTION]).to_numpy()
    for _ in range(3):
        misfits, variances = Network(layer, equations.with_variances(known + extra)).left_out()
        excess = (misfits / OUTLIER) ** 2 / (variances - extra).clip(min=1e-30)
        extra = np.where(observed & (excess > 1), misfits**2 * (1 - 1 / excess.clip(min=1)), 0)
        if not extra.any():
            break
    return equations.with_variances(known + extra)


def _with_signs(ensemble: Ensemble, evidence: Evidence) -> Ensemble:
    """Unit points as inequalities: each that is on the wrong side becomes an equation that pulls it just across."""
    sites, signs = evidence.signed, evidence.signs
    for _ in range(4):
        margins = signs * ensemble.own_levels(sites)
        wrong = np.argsort(margins, kind="stable")[: min(int((margins < 0).sum()), MOST_SIGNS)]
        if not len(wrong):
            break
        # A point that is wrong by far more than the model's doubt is more likely mislabelled, and pulls weakly.
        pull = np.maximum(ensemble.estimate(sites[wrong])[1], -margins[wrong] / 3) / 2
        rows = Equations.of(
            Kind.STATED, sites[wrong], sparse.eye_array(len(wrong)), target=signs[wrong] * pull, variance=pull**2
        )
        ensemble = Ensemble(
            [Network(m.layer, Equations.join([m.equations, rows])) for m in ensemble.members], ensemble.weights
        )
        others = np.setdiff1d(np.arange(len(sites)), wrong)
        sites, signs = sites[others], signs[others]
    return ensemble


def _members(evidence: Evidence, settings: KernelSettings, on_step: Callable[[int, float], object]) -> Ensemble:
    body, centres, short = evidence.body(), evidence.directions.centres, settings.steps // 3
    equations = evidence.equations(body, evidence.first_younging(body, centres), np.full(len(centres), SHARED))
    layer = Layer.start(body, settings, 0)
    layer, _ = learn(layer, _relinearised(evidence, Network(layer, equations)), short, partial(on_step, 0))
    equations = _relinearised(evidence, Network(layer, equations))
    equations = _without_outliers(layer, equations) if settings.robust else equations
    # The members share these equations, so their evidence compares. Plenty of data would teach them all the same.
    learned = [learn(layer, equations, settings.steps - short, partial(on_step, 0))]
    for member in range(1, settings.members or (2 if len(equations) <= FEW else 1)):
        learned.append(learn(Layer.start(body, settings, member), equations, settings.steps, partial(on_step, member)))
    return Ensemble.of([Network(layer, equations) for layer, _ in learned], [loss for _, loss in learned])


def fit(evidence: Evidence, settings: KernelSettings, on_step: Callable[[int, float], object]) -> Ensemble:
    """`on_step` hears each member's number and loss as it learns."""
    try:
        # Between L-BFGS's tiny products, SciPy's idle threads would spin on the cores that torch needs.
        with threadpool_limits({"libscipy_openblas": 1}):
            return _with_signs(_members(evidence, settings, on_step), evidence)
    except torch.linalg.LinAlgError:
        raise InputError("Training failed: the observations contradict one another too far to be solved.") from None
