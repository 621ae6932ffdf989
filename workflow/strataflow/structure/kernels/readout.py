"""The linear read-out: the minimum of the weighted squared losses, in closed form, with its evidence and spread."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from strataflow.structure.kernels.equations import SHARED, Equations, Kind, Sites
from strataflow.structure.kernels.layer import Layer, tensor

_CHUNK = 150_000  # edge weights at a time: few enough to stay in the processor's cache
_LEAST_SLOPE = 0.02  # as a share of the usual one


def _sparse(matrix: sparse.csr_array) -> Tensor:
    entries = matrix.tocoo()
    values = tensor(entries.data)
    where = torch.as_tensor(np.array([entries.row, entries.col]), dtype=torch.int64, device=values.device)
    return torch.sparse_coo_tensor(where, values, entries.shape, check_invariants=False).coalesce()


def _solve(lower: Tensor, right: Tensor) -> Tensor:
    return torch.linalg.solve_triangular(lower, right, upper=False)


def _chunks(count: int, width: int) -> list[slice]:
    step = max(64, _CHUNK // width)
    return [slice(start, start + step) for start in range(0, max(count, 1), step)]


class System:
    """Equations as tensors, with the SCALE rows first. `order` gives each row's place among the equations."""

    def __init__(self, equations: Equations) -> None:
        self.order = np.argsort(equations.rows.kind.to_numpy(), kind="stable")
        equations = equations[self.order]
        self.rows, self.sites = equations.rows, equations.sites
        self.read = np.unique(equations.terms.indices)  # the other sites only serve the slopes
        self.anchors = self.sites[self.read]
        self.terms = _sparse(equations.terms[:, self.read])
        given = np.diff(equations.slopes.indptr).reshape(-1, 3) > 0
        self.slopes = _sparse(equations.slopes[given[:, 0].repeat(3)])
        self.whole_gradients = tensor(given[given[:, 0], 1]).bool()
        self.kinds = self.rows.kind.to_numpy(copy=True)
        self.targets, self.weights, self.variances = (tensor(self.rows[c]) for c in ("target", "weight", "variance"))


class Readout:
    """Bayesian linear regression on the layer's features. Differentiable in the layer's parameters."""

    def __init__(self, layer: Layer, system: System) -> None:
        self.layer, self.system = layer, system
        self._cross = system.terms @ layer.covariance(system.anchors, system.sites)
        self._basis = layer.basis(system.sites)
        prior = system.terms @ self._cross.T[system.read]
        noise = layer.noise[system.kinds] / system.weights + system.variances + 1e-10 * prior.diagonal().detach()
        self._lower = torch.linalg.cholesky(prior + torch.diag(noise))
        self._white = _solve(self._lower, torch.column_stack([system.terms @ self._basis[system.read], system.targets]))
        self._surprise, self._linear, residuals, self._linear_lower = self._regress(len(noise))
        self._row_weights = torch.linalg.solve_triangular(self._lower.T, residuals[:, None], upper=True)[:, 0]

    def _regress(self, rows: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """On the first `rows`: minus their log evidence, the linear weights, the whitened residuals, and a factor."""
        basis, targets = self._white[:rows, :-1], self._white[:rows, -1]
        lower = torch.linalg.cholesky(basis.T @ basis + tensor(np.eye(basis.shape[1])))
        linear = torch.cholesky_solve((targets @ basis)[:, None], lower)[:, 0]
        residuals = targets - basis @ linear
        volume = self._lower.diagonal()[:rows].log().sum() + lower.diagonal().log().sum()
        return (residuals @ residuals + linear @ linear) / 2 + volume, linear, residuals, lower

    def loss(self) -> Tensor:
        """Minus the log probability of the observations. The SCALE rows are assumptions, so they earn no credit."""
        loss = self._surprise - self._regress(int((self.system.kinds == Kind.SCALE).sum()))[0]
        if not self.layer.settings.in_metres:
            return loss
        # What was observed is where a level is zero, not its value there; the slopes are the Jacobian between the two.
        rates = (self.system.slopes @ (self._row_weights @ self._cross + self._basis @ self._linear)).reshape(-1, 3)
        slopes = torch.where(self.system.whole_gradients, rates.norm(dim=1), rates[:, 0])
        usual = slopes.abs().mean()
        # The logarithm goes on as a straight line where a bed is nearly or wholly the wrong way up.
        shares = slopes / usual
        logarithms = shares.clamp(min=_LEAST_SLOPE).log() - (1 - shares / _LEAST_SLOPE).relu()
        return loss - logarithms.sum() - len(slopes) * usual.log()

    def left_out(self) -> tuple[np.ndarray, np.ndarray]:
        """Each equation's misfit had it been left out, and the variance expected of that, in the equations' order."""
        inverse = _solve(self._lower, tensor(np.eye(len(self._lower))))
        linear = _solve(self._linear_lower, self._white[:, :-1].T @ inverse)
        variances = 1 / (inverse.square().sum(0) - linear.square().sum(0)).clamp(min=1e-6)
        back = np.argsort(self.system.order)
        return (self._row_weights * variances).cpu().numpy()[back], variances.cpu().numpy()[back]

    def levels(self, sites: Sites) -> np.ndarray:
        """Every contact's level at the sites, then the series' field: (sites, contacts + 1)."""
        layer, anchors, count = self.layer, self.system.anchors, self.layer.body.contacts
        weights = self.system.terms.T @ self._row_weights
        relief_weights = weights[:, None] * layer.likeness[anchors.contact]
        outputs = np.array([*range(count), SHARED])
        offsets = layer.basis(Sites.at(np.zeros((count + 1, 3)), np.zeros((count + 1, layer.body.faults)), outputs))
        levels = (layer.basis(sites.reading(SHARED)) @ self._linear)[:, None] + offsets @ self._linear
        for chunk in _chunks(len(sites), len(anchors)):
            levels[chunk] += (layer.shared(sites[chunk], anchors) @ weights)[:, None]
            if layer.has_relief:
                levels[chunk] += layer.relief(sites[chunk], anchors) @ relief_weights
        return levels.cpu().numpy()

    def variances(self, sites: Sites) -> np.ndarray:
        """The variance (sites,) of each site's own contact's level, as a new observation would find it."""
        layer, system, parts = self.layer, self.system, []
        for chunk in _chunks(len(sites), len(system.anchors) // 2):
            explained = _solve(self._lower, system.terms @ layer.covariance(system.anchors, sites[chunk]))
            linear = _solve(self._linear_lower, layer.basis(sites[chunk]).T - self._white[:, :-1].T @ explained)
            parts.append(layer.variance(sites[chunk]) - explained.square().sum(0) + linear.square().sum(0))
        return (torch.cat(parts).clamp(min=0) + layer.noise[Kind.CONTACT]).cpu().numpy()
