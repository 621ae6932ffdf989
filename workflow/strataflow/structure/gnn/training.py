"""Minimise a sum of losses with AdamW: one pass over all observations an epoch."""

import math
from collections.abc import Callable

import pandas as pd
import torch
from torch import Tensor, nn

from strataflow.checkpoints import Checkpoint
from strataflow.epochs import run_epochs
from strataflow.errors import InputError
from strataflow.structure.gnn.settings import TrainingSettings

Losses = Callable[[], dict[str, Tensor]]


def new_optimiser(network: nn.Module, settings: TrainingSettings) -> torch.optim.Optimizer:
    # The first gradients of Eq. 11 are huge. A short memory of their size lets steps recover within a few epochs.
    betas = 0.9, 0.95
    return torch.optim.AdamW(
        network.parameters(), settings.learning_rate, betas, weight_decay=settings.weight_decay, fused=True
    )


def learning_rate(epoch: int, settings: TrainingSettings) -> float:
    """At `epoch`, counted from 1. Ending near zero leaves the last epoch a settled model."""
    done = (epoch - 0.5) / settings.epochs
    return settings.learning_rate * min(1, 10 * done) * (1 + math.cos(math.pi * done)) / 2


def penalties(network: nn.Module, settings: TrainingSettings) -> dict[str, Tensor]:
    """The L1 norm and the squared L2 norm of the weight matrices, where they are asked for."""
    if not (settings.l1 or settings.l2):
        return {}
    matrices = [weight for name, weight in network.named_parameters() if name.endswith("weight") and weight.ndim > 1]
    weights = torch.cat([matrix.ravel() for matrix in matrices])
    norms = {"l1": (settings.l1, weights.abs()), "l2": (settings.l2, weights.square())}
    return {name: factor * terms.sum() for name, (factor, terms) in norms.items() if factor}


def descend(losses: dict[str, Tensor], optimiser: torch.optim.Optimizer) -> dict[str, float]:
    """One step down the sum of `losses`, whose values it returns."""
    each = torch.stack(list(losses.values()))
    optimiser.zero_grad()
    each.sum().backward()
    optimiser.step()
    return dict(zip(losses, each.tolist(), strict=True))


def evaluate(network: nn.Module, losses: Losses, when: str) -> dict[str, float]:
    """Each loss, without dropout."""
    network.eval()
    with torch.no_grad():
        return _finite({name: float(loss) for name, loss in losses().items()}, when)


def _finite(losses: dict[str, float], when: str) -> dict[str, float]:
    if not math.isfinite(sum(losses.values())):
        names = ", ".join(name for name, loss in losses.items() if not math.isfinite(loss))
        raise InputError(
            f"Training diverged {when}: the loss of {names} is not a number. "
            "Lower `learning_rate`, or the largest weights of rows and losses."
        )
    return losses


def fit(
    network: nn.Module,
    losses: Losses,
    settings: TrainingSettings,
    seed: int,
    validation: Losses | None = None,
    patience: int = 1,
    checkpoint: Checkpoint | None = None,
) -> tuple[pd.DataFrame, int]:
    """Train `network` in place, and return each epoch's losses and the epoch whose weights it keeps.

    With `validation`, those are the weights at its lowest sum, and training stops `patience` epochs after that.
    """
    optimiser = new_optimiser(network, settings)

    def train_epoch(epoch: int) -> dict[str, float]:
        if settings.dropout:
            torch.manual_seed(seed * settings.epochs + epoch)
        optimiser.param_groups[0]["lr"] = learning_rate(epoch, settings)
        row = _finite(descend(losses() | penalties(network, settings), optimiser), f"at epoch {epoch}")
        if validation:
            row["validation"] = sum(evaluate(network, validation, f"at epoch {epoch}").values())
        return {"epoch": epoch, **row}

    progress = run_epochs(network, optimiser, train_epoch, settings.epochs, patience, checkpoint)
    return pd.DataFrame(progress.losses), progress.best_epoch or settings.epochs
