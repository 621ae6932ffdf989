"""One network, and the ensemble of them: learning, and reading at any sites."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy.optimize import minimize

from strataflow.errors import InputError
from strataflow.structure.bands import BAND
from strataflow.structure.kernels.batches import Column, blend, columns, learning_batches
from strataflow.structure.kernels.equations import Equations, Kind, Sites
from strataflow.structure.kernels.layer import Layer, tensor
from strataflow.structure.kernels.readout import Readout, System

KEPT = 16  # read-outs that a network keeps, of some 10 MB each; any others are solved again when they are read


def learn(layer: Layer, equations: Equations, steps: int, on_step: Callable[[float], object]) -> tuple[Layer, float]:
    """Maximise the evidence by L-BFGS. Returns the best layer met, and its loss."""
    systems = [System(batch) for batch in learning_batches(equations, layer.body.up)]
    strides = tensor(layer.strides)
    best = (np.inf, (layer.parameters / strides).cpu().numpy())

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal best
        searched = tensor(parameters).requires_grad_()
        trial = layer.having(searched * strides)
        try:
            loss = sum((Readout(trial, system).loss() for system in systems), trial.prior_loss())
        except torch.linalg.LinAlgError:
            loss = tensor(np.nan)
        if not loss.isfinite():  # a step too far: a high value makes the line search back off
            return abs(best[0]) + 1e6, np.zeros_like(parameters)
        if loss.item() < best[0]:
            best = loss.item(), parameters.copy()
        on_step(best[0])
        return loss.item(), torch.autograd.grad(loss, searched)[0].cpu().numpy()

    if steps:
        options = {"maxfun": steps, "maxcor": 60, "ftol": 1e-6}
        minimize(loss_and_gradient, best[1], jac=True, method="L-BFGS-B", options=options)
    else:
        loss_and_gradient(best[1])
    if not np.isfinite(best[0]):
        raise InputError("Training failed: the loss is not a number. Check the rows' weights, and any stated throw.")
    return layer.having(tensor(best[1]) * strides), best[0]


class Network:
    """A layer and its read-out, solved column by column if the equations are many."""

    def __init__(self, layer: Layer, equations: Equations) -> None:
        self.layer, self.equations = layer, equations
        self._columns = columns(equations, layer.body.up)
        self._kept: dict[int, Readout] = {}

    def _readout(self, column: Column) -> Readout:
        readout = self._kept.get(id(column)) or Readout(self.layer, System(self.equations[column.rows]))
        if len(self._kept) < KEPT:
            self._kept[id(column)] = readout
        return readout

    def _read(self, read: Callable[[Readout, Sites], np.ndarray], sites: Sites) -> np.ndarray:
        if len(self._columns) == 1 or not len(sites):
            return read(self._readout(self._columns[0]), sites)
        total, weight = None, np.zeros(len(sites))
        reaches = blend(self._columns, sites.coordinates, self.layer.body.up)
        for column, (reached, weights) in zip(self._columns, reaches, strict=True):
            if len(reached):
                values = read(self._readout(column), sites[reached])
                total = np.zeros((len(sites), *values.shape[1:])) if total is None else total
                total[reached] += (weights * values.T).T
                weight[reached] += weights
        assert total is not None
        return (total.T / weight).T

    def levels(self, sites: Sites) -> np.ndarray:
        return self._read(Readout.levels, sites)

    def variances(self, sites: Sites) -> np.ndarray:
        return self._read(Readout.variances, sites)

    def left_out(self) -> np.ndarray:
        """(2, equations): each one's misfit had it been left out, and the variance expected of that."""
        result = np.empty((2, len(self.equations)))
        for column in self._columns:
            result[:, column.own] = np.array(self._readout(column).left_out())[
                :, np.searchsorted(column.rows, column.own)
            ]
        return result


@dataclass(frozen=True)
class Ensemble:
    members: list[Network]
    weights: np.ndarray  # (members,), summing to 1

    @classmethod
    def of(cls, members: list[Network], losses: list[float]) -> "Ensemble":
        """Weigh members by their evidence, tempered, since no prior is quite right. Those far behind are dropped."""
        temperature = max(2, min(len(members[0].equations), 1000) / 25)
        weights = np.exp((min(losses) - np.array(losses)) / temperature)
        kept = np.flatnonzero(weights > 0.1)
        return cls([members[index] for index in kept], weights[kept] / weights[kept].sum())

    def __iter__(self) -> Iterator[tuple[Network, float]]:
        return zip(self.members, self.weights, strict=True)

    def levels(self, sites: Sites) -> np.ndarray:
        """(sites, contacts + 1), as in `Readout.levels`."""
        return np.sum([weight * member.levels(sites) for member, weight in self], axis=0)

    def own_levels(self, sites: Sites) -> np.ndarray:
        """(sites,): the level of each site's own contact."""
        return self.levels(sites)[np.arange(len(sites)), sites.contact]

    def estimate(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """`own_levels`, and their standard deviations: within members and between them."""
        levels = np.array([member.levels(sites)[np.arange(len(sites)), sites.contact] for member in self.members])
        within = np.array([member.variances(sites) for member in self.members])
        mean = self.weights @ levels
        return mean, np.sqrt(self.weights @ (within + (levels - mean) ** 2))

    @cached_property
    def calibration(self) -> float:
        """The factor on the deviations with which a 90% band holds 90% of the contacts, each left out in turn."""
        network = self.members[self.weights.argmax()]
        misfits, variances = network.left_out()[:, network.equations.rows.kind == Kind.CONTACT]
        return float(np.quantile(np.abs(misfits) / np.sqrt(variances), 0.9) / BAND) if len(misfits) >= 20 else 1.0
