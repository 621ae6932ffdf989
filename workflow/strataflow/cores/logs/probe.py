"""Fit the probe of `rock_map` to synthetic boxes: `python -m strataflow.cores.logs.probe` rewrites `rock_map.json`."""

import json

import numpy as np
import torch
from torch.nn import functional
from tqdm import trange

from strataflow.cores.logs.rock_map import PARTS, PATCH_PX, PROBE, PatchNetwork
from strataflow.cores.logs.scenes import random_scene
from strataflow.cores.weights import hub_weights


def examples(network: PatchNetwork, scenes: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Features (n, 384) of patches, and the share (n, 2 * PARTS²) of each part of them that is rock, then lane."""
    rng = np.random.default_rng(seed)
    features, shares = [], []
    for number in trange(scenes, desc="synthetic boxes", disable=None):
        rows, columns = (48, 7) if number % 8 == 7 else (34, 24)
        photo, *masks = random_scene(rng, rows * PATCH_PX, columns * PATCH_PX)
        features.append(network.patches(photo).reshape(rows * columns, -1))
        parts = np.reshape(masks, (2, rows, PARTS, -1, columns, PARTS, PATCH_PX // PARTS)).mean((3, 6))
        shares.append(parts.transpose(1, 3, 0, 2, 4).reshape(rows * columns, -1))
    return np.concatenate(features), np.concatenate(shares, dtype=np.float32)


def fit_probe(features: np.ndarray, shares: np.ndarray, penalty: float = 0.03) -> np.ndarray:
    """Logistic weights (385, outputs), the last row the bias. A strong `penalty` carries over best to real photos."""
    layer = torch.nn.Linear(features.shape[1], shares.shape[1])
    torch.nn.init.zeros_(layer.weight)
    torch.nn.init.zeros_(layer.bias)
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        misfit = functional.binary_cross_entropy_with_logits(layer(torch.as_tensor(features)), torch.as_tensor(shares))
        total = misfit + penalty * layer.weight.square().sum(1).mean()
        total.backward()
        return total

    optimiser.step(loss)
    return torch.vstack([layer.weight.T, layer.bias]).detach().double().numpy()


if __name__ == "__main__":
    weights = fit_probe(*examples(PatchNetwork(hub_weights("dinov2")), 160))
    PROBE.write_text(json.dumps(weights.round(5).tolist(), separators=(",", ":")) + "\n")
