"""The expensive half of classifying: a frozen network describes each tile. It needs no labels."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from strataflow.cores.weights import hub_weights

# Torch reads this at its first allocation. Without huge pages, a fifth of VGG-16's time goes on page faults.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

# Arrays with one row a tile, which can be stored, sliced and joined key by key. Whatever else a backbone gives,
# "embedding" is float32 (n, d) of unit length: tiles that look alike have a large dot product.
Features = dict[str, np.ndarray]

MODULES = {"dinov2": "strataflow.cores.dinov2", "vgg16": "strataflow.cores.vgg"}
BATCH = 4  # larger batches fall out of the CPU's cache, and are no faster


@cache
def _network(backbone: str, weights: Path | None) -> Callable[[np.ndarray], Features]:
    # Imported here, so that steps which only read features do without torch.
    if backbone == "vgg16":
        from strataflow.cores.vgg import Trunk

        return Trunk(weights or hub_weights(backbone)).describe
    from strataflow.cores.dinov2 import Dinov2

    return Dinov2(weights or hub_weights(backbone)).describe


def describe(tiles: np.ndarray, backbone: str = "dinov2", weights: Path | None = None) -> Features:
    """Features of one or more tiles, uint8 (n, 224, 224, 3). Without a file of `weights`, the hub's are used."""
    network = _network(backbone, weights)
    return joined([network(tiles[start : start + BATCH]) for start in range(0, len(tiles), BATCH)])


def joined(parts: list[Features]) -> Features:
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
