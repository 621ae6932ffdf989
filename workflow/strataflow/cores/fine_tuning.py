"""The trained part of the paper's network: VGG-16's fifth block and the dense layers, on block 4's maps."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch import nn
from torch.nn import functional

from strataflow.checkpoints import Checkpoint, as_arrays
from strataflow.cores.calibration import class_weights, fit_temperature
from strataflow.cores.settings import FineTuning
from strataflow.cores.winograd import Convolution, pooled
from strataflow.device import seed_everything, training_device
from strataflow.epochs import run_epochs
from strataflow.errors import InputError

logger = logging.getLogger(__name__)

_CELLS, _CHANNELS, _BATCH = 14, 512, 32
_PRETRAINED_RATE = 0.1  # block 5 learns more slowly than the new dense layers, whose first gradients are noise

# From rows of tiles, and a generator if they are to be flipped and shifted, to a batch for a network.
Batches = Callable[[np.ndarray, np.random.Generator | None], torch.Tensor]


def dense_layers(classes: int, width: int, dropout: float) -> nn.Sequential:
    features = (_CELLS // 2) ** 2 * _CHANNELS
    return nn.Sequential(
        nn.Flatten(), nn.Linear(features, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, classes)
    )


class Top(nn.Module):
    """From block 4's maps (14, 14, n, 512) to logits (n, classes)."""

    def __init__(self, block: list[tuple[torch.Tensor, torch.Tensor]], dense: nn.Sequential) -> None:
        super().__init__()
        self.block = nn.Sequential(*(Convolution(weight, bias, True) for weight, bias in block))
        self.dense = dense

    def cells(self, maps: torch.Tensor) -> torch.Tensor:
        """Block 5's output, (n, 512, 7, 7)."""
        return pooled(self.block(maps)).permute(2, 3, 0, 1)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return self.dense(self.cells(maps))


def pretrained_top(weights: Path, classes: int, settings: FineTuning) -> Top:
    with safe_open(weights, "pt") as file:
        block = [(file.get_tensor(f"features.{n}.weight"), file.get_tensor(f"features.{n}.bias")) for n in (24, 26, 28)]
    return Top(block, dense_layers(classes, settings.dense_width, settings.dropout))


def banked_views(maps: np.ndarray, training: np.ndarray) -> Batches:
    """Batches cropped from a bank's `maps`, which hold n tiles and then the mirror images of the `training` ones."""
    mirrored = len(training) - 1 + np.cumsum(training)

    def batch(rows: np.ndarray, rng: np.random.Generator | None) -> torch.Tensor:
        corners = np.ones((len(rows), 2), int)
        if rng:
            rows = np.where(rng.random(len(rows)) < 0.5, mirrored[rows], rows)
            corners += np.rint(rng.uniform(-0.1, 0.1, corners.shape) * _CELLS).astype(int)
        views = [maps[row, y : y + _CELLS, x : x + _CELLS] for row, (y, x) in zip(rows, corners, strict=True)]
        return torch.from_numpy(np.stack(views, axis=2)).to(training_device()).float()

    return batch


@torch.no_grad()
def logits_of(network: nn.Module, batches: Batches, rows: np.ndarray) -> np.ndarray:
    network.eval()
    parts = [network(batches(rows[start : start + _BATCH], None)) for start in range(0, len(rows), _BATCH)]
    return torch.cat(parts).cpu().numpy()


def train(
    network: nn.Module,
    batches: Batches,
    labels: np.ndarray,
    splits: np.ndarray,
    settings: FineTuning,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> list[dict[str, float]]:
    """Fit by Adam with every class weighted alike, keep the epoch of least validation loss, and return the losses.

    That loss is taken after calibration, which the classifier gets anyway: the raw one rises with mere overconfidence,
    and would stop training while the classes are still being told apart better.
    """
    device = training_device()
    network.to(device)
    training, validation = (np.flatnonzero(splits == split) for split in ("train", "validation"))
    targets, weights = torch.tensor(labels, device=device), torch.zeros(len(labels), device=device)
    weights[training] = torch.tensor(class_weights(labels[training])).to(weights)
    trained = {name: tensor for name, tensor in network.named_parameters() if tensor.requires_grad}
    rates = [
        {"params": [tensor], "lr": settings.learning_rate * (1 if name.startswith("dense.") else _PRETRAINED_RATE)}
        for name, tensor in trained.items()
    ]
    optimiser = torch.optim.Adam(rates, fused=True)

    def train_epoch(epoch: int) -> dict[str, float]:
        rng, total = np.random.default_rng([seed, epoch]), 0.0
        torch.manual_seed(rng.integers(2**63))
        for rows in np.array_split(rng.permutation(training), -(-len(training) // settings.batch_size)):
            optimiser.zero_grad()
            loss = weights[rows] @ functional.cross_entropy(
                network(batches(rows, rng)), targets[rows], reduction="none"
            )
            (loss / len(rows)).backward()
            optimiser.step()
            total += loss.item()
        losses = {"training": total / len(training)}
        if len(validation):
            _, losses["validation"] = fit_temperature(logits_of(network, batches, validation), labels[validation])
        logger.info("epoch %d: %s", epoch, losses)
        if not np.isfinite(list(losses.values())).all():
            raise InputError(f"The loss is not a number in epoch {epoch}. Lower `fine_tuning: learning_rate`.")
        return losses

    return run_epochs(network, optimiser, train_epoch, settings.epochs, settings.patience, checkpoint).losses


def fine_tune(
    maps: np.ndarray,
    labels: np.ndarray,
    splits: np.ndarray,
    weights: Path,
    settings: FineTuning,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> tuple[dict[str, np.ndarray], np.ndarray, list[dict[str, float]]]:
    """The trained arrays, the validation tiles' logits, and each epoch's losses. For `maps`, see `banked_views`."""
    seed_everything(seed)
    classes = int(labels.max()) + 1
    top = pretrained_top(weights, classes, settings)
    batches = banked_views(maps, splits == "train")
    history = train(top, batches, labels, splits, settings, seed, checkpoint)
    arrays = as_arrays(top.state_dict())
    validation = np.flatnonzero(splits == "validation")
    return arrays, logits_of(top, batches, validation) if len(validation) else np.empty((0, classes)), history


def trained_top(
    arrays: Mapping[str, np.ndarray],
) -> Callable[[Mapping[str, np.ndarray]], tuple[np.ndarray, np.ndarray]]:
    """A function from features to logits, and to each cell's evidence (n, 7, 7) for the likeliest class."""
    blank = (torch.zeros(_CHANNELS, _CHANNELS, 3, 3), torch.zeros(_CHANNELS))
    classes, width = arrays["dense.4.weight"].shape
    top = Top([blank] * 3, dense_layers(classes, width, 0.0))
    top.load_state_dict({name: torch.tensor(arrays[name]) for name in top.state_dict()})
    top.to(training_device()).eval().requires_grad_(False)

    def head(features: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        rows = np.arange(len(features["maps"]))
        cells = top.cells(banked_views(features["maps"], rows < 0)(rows, None)).requires_grad_()
        logits = top.dense(cells)
        (slopes,) = torch.autograd.grad((logits.amax(1) - logits.mean(1)).sum(), cells)
        return logits.detach().cpu().numpy(), (slopes * cells.detach()).sum(1).cpu().numpy()

    return head
