"""The layer and its read-out, against the textbook forms of Gaussian-process regression."""

import numpy as np
import pytest
import torch
from scipy.stats import multivariate_normal
from strataflow.structure.kernels import batches
from strataflow.structure.kernels.equations import Equations, Kind, Sites, along, on_contacts
from strataflow.structure.kernels.layer import Body, Layer, tensor
from strataflow.structure.kernels.mixture import RATIO, gaussian_mixture
from strataflow.structure.kernels.network import Network
from strataflow.structure.kernels.readout import Readout, System
from strataflow.structure.kernels.settings import KernelSettings

UP = np.array([0.0, 0, 1])


def on_waves(count, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(-1, 1, (2, count))
    contact = np.arange(count) % 2
    z = 0.1 * np.sin(3 * x) * np.cos(2 * y) - 0.3 * contact
    return Sites.at(np.column_stack([x, y, z]), np.zeros((count, 0)), contact)


def problem(count, **settings):
    sites, up = on_waves(count, 0), np.tile(UP, (count, 1))
    equations = Equations.join(
        [along(Kind.SCALE, sites[:5].reading(-1), up[:5], target=1.0), on_contacts(sites, up[:1])]
    )
    return Layer.start(Body(2, 0, UP, 0.05), KernelSettings(**settings), 1), equations


def dense(layer, equations):
    def covariance(a, b):
        return (layer.covariance(a, b) + layer.basis(a) @ layer.basis(b).T).cpu().numpy()

    terms = equations.terms.toarray()
    noise = np.diag(layer.noise.cpu().numpy()[equations.rows.kind])
    return covariance, terms, terms @ covariance(equations.sites, equations.sites) @ terms.T + noise


def test_the_mixture_and_its_hand_written_gradient_match_the_formula():
    torch.manual_seed(0)
    inputs = [torch.rand(shape, dtype=torch.float64, requires_grad=True) for shape in ((7, 3), (5, 3), (4,))]
    a, b, shares = inputs
    plain = sum(s * torch.exp(-((torch.cdist(a, b) * RATIO**k) ** 2) / 2) for k, s in enumerate(shares))
    torch.testing.assert_close(gaussian_mixture(*inputs), plain)
    assert torch.autograd.gradcheck(gaussian_mixture, inputs)


def test_mean_variance_and_evidence_match_dense_regression():
    layer, equations = problem(30, in_metres=False)
    covariance, terms, joint = dense(layer, equations)
    readout, new, targets = Readout(layer, System(equations)), on_waves(9, 1), equations.rows.target.to_numpy()
    cross = terms @ covariance(equations.sites, new)
    mean = cross.T @ np.linalg.solve(joint, targets)
    variance = (
        np.diag(covariance(new, new) - cross.T @ np.linalg.solve(joint, cross)) + layer.noise[Kind.CONTACT].item()
    )
    assert readout.levels(new)[np.arange(9), new.contact] == pytest.approx(mean, abs=1e-7)
    assert readout.variances(new) == pytest.approx(variance, rel=1e-4)
    evidence = multivariate_normal.logpdf(targets, cov=joint) - multivariate_normal.logpdf(
        targets[:5], cov=joint[:5, :5]
    )
    assert readout.loss().item() == pytest.approx(-evidence - 30 * np.log(2 * np.pi) / 2, rel=1e-5)


def test_leaving_out_in_closed_form_equals_solving_again():
    layer, equations = problem(20)
    misfits, variances = Network(layer, equations).left_out()
    without, site = Network(layer, equations[np.delete(np.arange(25), 12)]), on_waves(20, 0)[7:8]
    assert misfits[12] == pytest.approx(-without.levels(site)[0, 1], rel=1e-4)
    assert variances[12] == pytest.approx(without.variances(site)[0], rel=1e-4)


def test_the_loss_has_the_gradient_that_autograd_gives():
    layer, equations = problem(20)
    system, direction = System(equations), tensor(np.random.default_rng(0).normal(size=len(layer.parameters)))
    parameters = layer.parameters.clone().requires_grad_()
    (gradient,) = torch.autograd.grad(Readout(layer.having(parameters), system).loss(), parameters)
    ahead, behind = (Readout(layer.having(layer.parameters + s * direction), system).loss() for s in (1e-4, -1e-4))
    assert (gradient @ direction).item() == pytest.approx((ahead - behind).item() / 2e-4, rel=1e-3)


def test_solving_by_columns_finds_the_surfaces_as_solving_whole_does():
    layer, equations = problem(1400)
    assert len(batches.columns(equations, UP)) == 8
    new = on_waves(300, 2)
    by_columns, whole = Network(layer, equations).levels(new), Readout(layer, System(equations)).levels(new)
    own = np.arange(300), new.contact
    assert np.abs(by_columns[own]).mean() < 1.1 * np.abs(whole[own]).mean() < 1e-3
