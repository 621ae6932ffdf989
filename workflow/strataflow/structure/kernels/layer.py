"""What one network learns by gradient descent: the shapes of its mixtures, the slip of faults, and the noise."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from strataflow.device import training_device
from strataflow.structure.kernels.equations import SHARED, Kind, Sites
from strataflow.structure.kernels.mixture import RATIO, gaussian_mixture
from strataflow.structure.kernels.settings import KernelSettings

# The least noise of each Kind, in normalised units or radians: it keeps the equations well conditioned.
_NOISE_FLOOR = {Kind.SCALE: 1e-2, Kind.CONTACT: 1e-6, Kind.DIRECTION: 1e-3, Kind.PLUNGE: 1e-3, Kind.STATED: 1e-6}
_PARALLEL = 5.0  # strength of the prior that beds repeat one another's shape


def tensor(array: object) -> Tensor:
    return torch.tensor(np.asarray(array), dtype=torch.float64, device=training_device())


@dataclass(frozen=True)
class Body:
    """A first look at a series, an intrusion or a fault, which sets the scales of the priors."""

    contacts: int
    faults: int
    up: np.ndarray  # (3,): the mean younging direction
    amplitude: float  # how far the contacts stray from planes, in normalised units
    closed: bool = False  # an intrusion, which has no `up`
    sheet: bool = False  # a fault: one surface that never doubles back
    size: float = 1.0  # of the body, in normalised units


@dataclass(frozen=True)
class Prior:
    """A normal prior on an array of parameters, and where the search starts if not at its mean."""

    mean: np.ndarray | float
    spread: np.ndarray | float
    start: np.ndarray | float | None = None
    stride: float = 1  # the search's unit, in spreads: small where the loss is steep, or those directions stall it


def _priors(body: Body, member: int) -> dict[str, Prior]:
    """Sizes are logarithms. Even members start as smooth similar folds; odd ones as rough beds of even thickness."""
    size, rough, rng = np.log(body.amplitude), member % 2, np.random.default_rng(member)
    metric = np.eye(3) - (0 if body.closed else 0.7 + 0.25 * rough) * np.outer(body.up, body.up)
    metric = metric * (1 + member // 2) + rng.normal(0, 0.2 * (member > 1), (3, 3))
    noise = np.array([-1.5, size - 4, -3, -2.5])
    start_noise = noise + np.array([1 - rough, 0, 0, 0])
    return {
        "metric": Prior(
            np.zeros((3, 3)), 1.5, metric, stride=0.4
        ),  # the widest Gaussian's covariance, to the power -1/2
        "amplitude": Prior(size + 0.5, 0.7),
        "smoothness": Prior(1.8, 0.7, 1.8 - 0.5 * rough),  # amplitudes fall as this power of the width
        "relief": Prior(size - 3, 2.5, size - 3 + 2 * rough),
        "relief_by_contact": Prior(np.zeros(body.contacts), 0.7),
        "relief_metric": Prior(np.eye(3), 0.3),
        "relief_frequency": Prior(0.7, 1.0),
        "relief_smoothness": Prior(1.0, 0.5),
        "relief_decay": Prior(0.0, 1.5),  # of the likeness in relief from one contact to the next
        "slip": Prior(np.zeros((body.faults, 3)), 1.0, stride=0.4),  # in amplitudes
        "throw": Prior(np.full(body.faults, size), 2.0),
        "throw_change": Prior(np.full(body.faults, size - 2), 2.0),
        "throw_frequency": Prior(0.0, 1.0),
        "noise": Prior(noise, np.array([1, 2.5, 2, 1]), start_noise),  # by Kind
    }


@dataclass(frozen=True)
class Layer:
    """A contact's level is the series' field, plus the contact's own relief, less its iso-value.

    The field is a plane, a step at each fault, a share of the cover's folding, and one mixture with a full metric.
    Relief is a second mixture that varies only along the beds. `parameters` holds every array that `priors` names,
    flattened, in prior spreads.
    """

    body: Body
    settings: KernelSettings
    priors: dict[str, Prior]
    parameters: Tensor

    @classmethod
    def start(cls, body: Body, settings: KernelSettings, member: int) -> "Layer":
        priors = _priors(body, member)
        starts = [np.ravel((p.mean if p.start is None else p.start) - p.mean) / p.spread for p in priors.values()]
        return cls(body, settings, priors, tensor(np.concatenate(starts)))

    def having(self, parameters: Tensor) -> "Layer":
        return replace(self, parameters=parameters)

    @cached_property
    def values(self) -> dict[str, Tensor]:
        parts = self.parameters.split([np.size(prior.mean) for prior in self.priors.values()])
        return {
            name: tensor(prior.mean) + tensor(prior.spread) * part.reshape(np.shape(prior.mean))
            for (name, prior), part in zip(self.priors.items(), parts, strict=True)
        }

    @property
    def strides(self) -> np.ndarray:
        return np.concatenate([np.full(np.size(prior.mean), prior.stride) for prior in self.priors.values()])

    def prior_loss(self) -> Tensor:
        loss = self.parameters @ self.parameters / 2
        if self.body.closed:
            return loss
        return loss + _PARALLEL * ((tensor(self.body.up) @ self.values["metric"]).square().sum() + 1e-2).sqrt()

    @property
    def noise(self) -> Tensor:
        """The variance of each Kind."""
        learned = torch.cat([(2 * self.values["noise"]).exp(), tensor([0])])
        return learned + tensor([_NOISE_FLOOR[kind] for kind in Kind]) ** 2

    @property
    def has_relief(self) -> bool:
        return self.settings.relief and self.body.contacts > 0 and not (self.body.closed or self.body.sheet)

    @cached_property
    def _along_beds(self) -> Tensor:
        return tensor(np.eye(3) - np.outer(self.body.up, self.body.up))

    def _shares(self, smoothness: Tensor) -> Tensor:
        return torch.softmax(-2 * np.log(RATIO) * smoothness * tensor(range(self.settings.scales)), 0)

    def _restored(self, sites: Sites) -> Tensor:
        """Coordinates with each fault's slip undone, so that folds line up across it."""
        places = tensor(sites.coordinates / self.body.size)
        slip = self.body.amplitude / self.body.size
        return places - tensor(sites.sides * slip) @ self.values["slip"] if self.body.faults else places

    def shared(self, a: Sites, b: Sites) -> Tensor:
        """The weights (a, b) of the edges that carry the series' field."""
        values, here, there = self.values, self._restored(a), self._restored(b)
        metric = self._along_beds @ values["metric"] if self.body.sheet else values["metric"]
        shares = self._shares(values["smoothness"]) * (2 * values["amplitude"]).exp()
        weights = gaussian_mixture(here @ metric, there @ metric, shares)
        if not self.body.faults:
            return weights
        metric, change = self._along_beds * values["throw_frequency"].exp(), values["throw_change"].exp()
        same_wall = (tensor(a.sides) * change) @ (tensor(b.sides) * change).T
        return weights + same_wall * gaussian_mixture(here @ metric, there @ metric, tensor([0.97, 0.03]))

    def relief(self, a: Sites, b: Sites) -> Tensor:
        """The weights (a, b) of the edges that carry relief, before `likeness` scales them."""
        metric = self._along_beds @ self.values["relief_metric"] * self.values["relief_frequency"].exp()
        shares = self._shares(self.values["relief_smoothness"])
        return gaussian_mixture(self._restored(a) @ metric, self._restored(b) @ metric, shares)

    @cached_property
    def likeness(self) -> Tensor:
        """The covariance of relief between contacts, with a last row and column of zeros for SHARED."""
        sizes, order = (
            (self.values["relief"] + self.values["relief_by_contact"]).exp(),
            tensor(range(self.body.contacts)),
        )
        correlation = torch.exp(-(order[:, None] - order).abs() * self.values["relief_decay"].exp())
        return torch.nn.functional.pad(sizes[:, None] * sizes * correlation, (0, 1, 0, 1))

    def covariance(self, a: Sites, b: Sites) -> Tensor:
        if not self.has_relief:
            return self.shared(a, b)
        return self.shared(a, b) + self.relief(a, b) * (self._one_hot(a) @ self.likeness @ self._one_hot(b).T)

    def variance(self, sites: Sites) -> Tensor:
        """The diagonal of `covariance(sites, sites)`."""
        values = self.values
        variance = (2 * values["amplitude"]).exp() + tensor(sites.sides**2) @ (2 * values["throw_change"]).exp()
        return variance + self._one_hot(sites) @ self.likeness.diagonal() if self.has_relief else variance

    def _one_hot(self, sites: Sites) -> Tensor:
        return tensor(sites.contact[:, None] == [*range(self.body.contacts), SHARED])

    def basis(self, sites: Sites) -> Tensor:
        """Features of the plane, the throws, the cover and the iso-values, scaled for weights of about 1."""
        plane = tensor(sites.coordinates) * (0 if self.body.closed else 2)
        throws = tensor(sites.sides) * self.values["throw"].exp()
        return torch.cat([plane, throws, tensor(sites.cover[:, None]), -2 * self._one_hot(sites)[:, :-1]], dim=1)
