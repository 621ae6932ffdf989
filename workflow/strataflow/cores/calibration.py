"""Make a classifier's confidence mean something on wells that it has not seen."""

from collections.abc import Mapping

import numpy as np

_FAMILIAR_SHARE = 0.99


def class_weights(labels: np.ndarray) -> np.ndarray:
    """One weight a tile, 1 on average, so that each class counts alike however many tiles it has."""
    _, which, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return len(labels) / (len(counts) * counts[which])


def log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The divisor of held-out `logits` with the least class-balanced log loss (Guo et al. 2017), and that loss."""
    count, classes = logits.shape
    if not count:
        return 1.0, float(np.log(classes))
    # As in Platt's scaling, the targets allow for one more mistake: a few tiles, all right, do not prove certainty.
    targets = (np.eye(classes)[labels] * count + 1) / (count + classes)
    targets *= class_weights(labels)[:, None] / count
    temperatures = np.geomspace(0.01, 100, 161) * max(float(logits.std(1).mean()), 1e-6)
    losses = [-(targets * log_softmax(logits / temperature)).sum() for temperature in temperatures]
    return float(temperatures[np.argmin(losses)]), float(min(losses))


def looks(features: Mapping[str, np.ndarray]) -> np.ndarray:
    """Vectors (n, d) of unit length to judge familiarity by. A texture tells strangers better than an embedding."""
    vectors = features.get("texture", features["embedding"])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def likeness(vectors: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each tile's cosine with the nearest of those `known`."""
    return (vectors @ known.T).max(1)


def least_familiar(vectors: np.ndarray, groups: np.ndarray) -> float:
    """The `likeness` that 99% of training tiles reach to tiles from other wells. Below it, a tile is unfamiliar."""
    if len(set(groups)) < 2:
        groups = np.arange(len(groups))
    nearest = [likeness(vectors[groups == group], vectors[groups != group]) for group in set(groups)]
    return float(np.quantile(np.concatenate(nearest), 1 - _FAMILIAR_SHARE))
