"""The loop that every torch network trains in: early stopping, and going on from a checkpoint."""

import logging
from collections.abc import Callable

import torch
from torch import nn
from tqdm import tqdm

from strataflow.checkpoints import Checkpoint, Progress

logger = logging.getLogger(__name__)


def run_epochs(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    train_epoch: Callable[[int], dict[str, float]],
    count: int,
    patience: int,
    checkpoint: Checkpoint | None,
) -> Progress:
    """Call `train_epoch` with 1 to `count`. It returns its losses, and must draw any randomness from that number.

    If one is named "validation", training stops `patience` epochs after its lowest, and keeps that epoch's weights.
    """
    best, progress = checkpoint.restore(network, optimiser) if checkpoint else ({}, Progress())
    if done := len(progress.losses):
        logger.warning("Resuming training after epoch %d", done)
    for epoch in tqdm(range(done + 1, count + 1), "Training", count, initial=done, unit="epoch", delay=2):
        network.train()
        progress.losses.append(losses := train_epoch(epoch))
        if "validation" in losses:
            if not best or losses["validation"] < progress.losses[progress.best_epoch - 1]["validation"]:
                best = {name: weight.clone() for name, weight in network.state_dict().items()}
                progress.best_epoch = epoch
            elif epoch - progress.best_epoch >= patience:
                break
        if checkpoint:
            checkpoint.save_if_due(network, optimiser, best, progress)
    if best:
        network.load_state_dict(best)
    return progress
