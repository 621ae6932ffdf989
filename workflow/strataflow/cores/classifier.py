"""A trained classifier: one file that holds its head, its classes and its tile size, and never any code."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from strataflow.arrays import load_arrays
from strataflow.cores.backbones import Features, describe


@dataclass(frozen=True)
class Calls:
    """What a classifier makes of n tiles."""

    probabilities: np.ndarray  # (n, classes), calibrated
    unfamiliar: np.ndarray  # (n,) bool: unlike anything in training
    embeddings: np.ndarray  # (n, d), of unit length
    heat: np.ndarray  # (n, rows, columns) from 0 to 1: where the evidence for the likeliest class lies


@dataclass(frozen=True)
class Classifier:
    classes: list[str]
    tile_cm: float
    backbone: str
    demonstration: bool
    arrays: dict[str, np.ndarray]
    weights: Path | None = None

    def describe(self, tiles: np.ndarray) -> Features:
        """The expensive half. It depends on the backbone alone, so its result outlives any retraining."""
        return describe(tiles, self.backbone, self.weights)

    def classify(self, features: Features) -> Calls:
        """The cheap half."""
        raise NotImplementedError

    def predict(self, tiles: np.ndarray) -> Calls:
        """Classify tiles, uint8 (n, 224, 224, 3)."""
        return self.classify(self.describe(tiles))


def load_classifier(path: str | Path, weights: Path | None = None) -> Classifier:
    """Open a `classifier.safetensors`. `weights` are its backbone's; they are read only if tiles are described."""
    arrays, about = load_arrays(Path(path))
    return Classifier(about["classes"], about["tile_cm"], about["backbone"], about["demonstration"], arrays, weights)
