"""The default head: a shrunken linear discriminant on frozen features, tuned by leaving out whole wells.

With a few hundred tiles from a few wells, class means and one shared covariance are about all that can be learnt.
It has a closed form, so it needs no seed, and cross-validating it takes a second.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from strataflow.cores.calibration import fit_temperature

_SHRINKAGES = (1.0, 3.0, 10.0, 30.0, 100.0)
_FOLDS = 10
_COLOUR_SCALE = 3.0  # so that 12 numbers of colour are heard beside 768 of texture
_COLOUR_GAIN = 0.95  # colour casts differ by well, so colour must cut the held-out loss by a clear 5%


def _inputs(features: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.hstack([features["texture"], features["colour"]], dtype=float)


def tile_shares(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each tile's share of its class. Tiles of one well are much alike, so n of them count as the root of n."""
    _, which, alike = np.unique(np.column_stack([labels, groups]), axis=0, return_inverse=True, return_counts=True)
    worth = alike[which.ravel()] ** -0.5
    return worth / np.bincount(labels, worth)[labels]


def discriminants(
    inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray, emphasis: np.ndarray, shrinkages: tuple[float, ...]
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Weights (d, classes) and biases for each of `shrinkages`, with classes equally likely beforehand.

    Each input is scaled to a spread of its `emphasis`, and the shrinkage is added to the covariance's diagonal.
    """
    centre, scale = inputs.mean(0), emphasis / (inputs.std(0) + 1e-4)
    scaled = (inputs - centre) * scale
    shares = tile_shares(labels, groups)
    means = np.stack([shares[labels == label] @ scaled[labels == label] for label in range(labels.max() + 1)])
    residuals = (scaled - means[labels]) * np.sqrt(shares / len(means))[:, None]
    covariance = residuals.T @ residuals
    fits = []
    for shrinkage in shrinkages:
        directions = np.linalg.solve(covariance + shrinkage * np.eye(len(covariance)), means.T)
        weights = directions * scale[:, None]
        fits.append((weights, -0.5 * (means.T * directions).sum(0) - centre @ weights))
    return fits


def folds_of(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each tile's fold, keeping groups whole. A class that one fold would hold alone is dealt out over all of them."""
    _, first, which = np.unique(groups, return_index=True, return_inverse=True)
    count = min(len(first), _FOLDS) if len(first) > 1 else _FOLDS
    folds = (np.argsort(np.argsort(labels[first], kind="stable")) % count)[which]
    for label in set(labels):
        rows = np.flatnonzero(labels == label)
        if len(set(folds[rows])) == 1:
            # A class of one tile is never held out.
            folds[rows] = np.arange(len(rows)) * count // len(rows) if len(rows) > 1 else -1
    return folds


def fit_discriminant(
    features: Mapping[str, np.ndarray], labels: np.ndarray, groups: np.ndarray, colour: str
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The head's arrays, and what cross-validation chose. `colour` is "auto", "always" or "never"."""
    inputs, folds = _inputs(features), folds_of(labels, groups)
    is_colour = np.arange(inputs.shape[1]) >= features["texture"].shape[1]
    held = folds >= 0
    trials = []
    for coloured in {"auto": (False, True), "always": (True,), "never": (False,)}[colour]:
        emphasis = np.where(is_colour, _COLOUR_SCALE * coloured, 1.0)
        logits = np.zeros((len(_SHRINKAGES), len(labels), labels.max() + 1))
        for fold in set(folds[held]):
            out = folds == fold
            fits = discriminants(inputs[~out], labels[~out], groups[~out], emphasis, _SHRINKAGES)
            logits[:, out] = [inputs[out] @ weights + biases for weights, biases in fits]
        for shrinkage, held_out in zip(_SHRINKAGES, logits[:, held], strict=True):
            temperature, loss = fit_temperature(held_out, labels[held])
            choice = {"colour": coloured, "shrinkage": shrinkage, "temperature": temperature, "held_out_loss": loss}
            trials.append((loss / _COLOUR_GAIN**coloured, emphasis, choice))
    _, emphasis, choice = min(trials, key=lambda trial: trial[0])
    ((weights, biases),) = discriminants(inputs, labels, groups, emphasis, (choice["shrinkage"],))
    if not held.any():  # one tile a class: with nothing to calibrate on, claim little
        choice["temperature"] = float(np.ptp(inputs @ weights + biases)) or 1.0
    return {"weights": weights, "biases": biases}, choice


def trained_discriminant(
    arrays: Mapping[str, np.ndarray],
) -> Callable[[Mapping[str, np.ndarray]], tuple[np.ndarray, np.ndarray]]:
    """A function from features to logits, and to each cell's evidence (n, 6, 6) for the likeliest class."""
    weights = arrays["weights"]
    contrasts = (weights - weights.mean(1, keepdims=True)).T.astype(np.float32)

    def head(features: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        logits, cells = _inputs(features) @ weights + arrays["biases"], features["cells"].astype(np.float32)
        return logits, np.einsum("nyxd,nd->nyx", cells, contrasts[logits.argmax(1), : cells.shape[-1]])

    return head
