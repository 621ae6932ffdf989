"""The paper's ten-seed experiment on the fast path, against a plain float32 loop that runs all of VGG-16 each step."""

import resource
import sys
import tempfile
import time
from collections import OrderedDict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from strataflow.cores.bank import fill_bank, open_bank, with_mirror_images
from strataflow.cores.evaluation import spread
from strataflow.cores.fine_tuning import Batches, banked_views, dense_layers, logits_of, pretrained_top, train
from strataflow.cores.settings import FineTuning
from strataflow.cores.synthetic_tiles import labelled_tiles
from strataflow.cores.tiles import TILE_PX
from strataflow.cores.vgg import FROZEN_LAYERS, convolutional_layers, with_margin
from strataflow.device import seed_everything, training_device

_SHIFT_PX = round(0.1 * TILE_PX)
_WELLS = ["train"] * 4 + ["validation"] + ["test"] * 2


def plain_network(weights: Path, classes: int, settings: FineTuning) -> nn.Module:
    """The paper's network, as torchvision runs it."""
    layers = convolutional_layers(weights)
    layers[:FROZEN_LAYERS].requires_grad_(False)
    return nn.Sequential(
        OrderedDict(layers=layers, dense=dense_layers(classes, settings.dense_width, settings.dropout))
    )


def plain_views(tiles: np.ndarray) -> Batches:
    """Batches of pictures, flipped and shifted by any number of pixels up to 10%."""

    def batch(rows: np.ndarray, rng: np.random.Generator | None) -> torch.Tensor:
        views = []
        for picture in with_margin(tiles[rows], _SHIFT_PX):
            y, x = rng.integers(2 * _SHIFT_PX + 1, size=2) if rng else (_SHIFT_PX, _SHIFT_PX)
            view = picture[:, y : y + TILE_PX, x : x + TILE_PX]
            views.append(view.flip(2) if rng and rng.random() < 0.5 else view)
        return torch.stack(views).contiguous().to(training_device())

    return batch


def _experiment(fast: bool, seeds: int, weights: Path, per_class: int, epochs: int) -> dict[str, Any]:
    table, tiles = labelled_tiles(len(_WELLS), per_class)
    labels, classes = pd.factorize(table.label)
    splits = np.take(_WELLS, pd.factorize(table.well)[0])
    tested = np.flatnonzero(splits == "test")
    settings = FineTuning(epochs=epochs, patience=epochs)  # no early stop, so that both do the same work
    accuracies = []
    start, cpu_start = time.perf_counter(), time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        if fast:
            bank, training = Path(folder, "bank"), splits == "train"
            fill_bank(bank, with_mirror_images(list(tiles), training), "vgg16", weights, cache=Path(folder))
        batches = banked_views(open_bank(bank)["maps"], training) if fast else plain_views(tiles)
        for seed in range(seeds):
            seed_everything(seed)
            network = (pretrained_top if fast else plain_network)(weights, len(classes), settings)
            train(network, batches, labels, splits, settings, seed)
            accuracies.append(float(np.mean(logits_of(network, batches, tested).argmax(1) == labels[tested])))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {
        "tiles": len(tiles),
        "epochs": epochs,
        "seconds": time.perf_counter() - start,
        "cpu_seconds": time.process_time() - cpu_start,
        "peak_memory_mb": round(peak_mb),
        **{f"accuracy_{key}": round(figure, 3) for key, figure in spread(accuracies).items()},
    }


def compare(weights: Path, seeds: int = 10, per_class: int = 5, epochs: int = 6) -> list[dict[str, Any]]:
    """One row for the plain loop and one for the fast path. Each runs in a process of its own, for its peak memory."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        plain = pool.submit(_experiment, False, 1, weights, per_class, epochs).result()
        fast = pool.submit(_experiment, True, seeds, weights, per_class, epochs).result()
    for clock in ("seconds", "cpu_seconds"):
        plain[clock], fast[clock] = round(plain[clock] * seeds, 1), round(fast[clock], 1)
    case = f"VGG-16, {seeds} seeds, synthetic tiles"
    return [
        {"case": case, "method": method, "speedup": round(plain["seconds"] / row["seconds"], 1), **row}
        for method, row in (
            (f"plain float32 loop: one seed, its time multiplied by {seeds}", plain),
            ("fast path, filling an empty cache included", fast),
        )
    ]
