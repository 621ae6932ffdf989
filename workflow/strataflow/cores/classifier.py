"""A trained classifier: one file that holds its head, its classes and its tile size, and never any code."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from strataflow.arrays import load_arrays, save_arrays
from strataflow.cores.backbones import Features, describe
from strataflow.cores.calibration import likeness, log_softmax, looks
from strataflow.cores.discriminant import trained_discriminant
from strataflow.cores.weights import hub_weights, weights_digest
from strataflow.errors import InputError

_BATCH = 32


@dataclass(frozen=True)
class Calls:
    """What a classifier makes of n tiles."""

    probabilities: np.ndarray  # (n, classes), calibrated as if the classes were equally common
    unfamiliar: np.ndarray  # (n,) bool: unlike anything in training
    embeddings: np.ndarray  # (n, d), of unit length
    heat: np.ndarray  # (n, rows, columns) from 0 to 1: where the evidence for the likeliest class is strongest


@dataclass(frozen=True)
class Classifier:
    classes: list[str]
    tile_cm: float
    backbone: str
    backbone_digest: str
    demonstration: bool
    temperature: float
    least_familiar: float
    arrays: dict[str, np.ndarray]  # the head's, and the `looks` of training tiles as "known"
    weights: Path  # the backbone's

    @cached_property
    def _head(self) -> Callable[[Features], tuple[np.ndarray, np.ndarray]]:
        if self.backbone == "vgg16":
            from strataflow.cores.fine_tuning import trained_top  # the default head does without torch

            return trained_top(self.arrays)
        return trained_discriminant(self.arrays)

    @cached_property
    def _known(self) -> np.ndarray:
        return self.arrays["known"].astype(np.float32)

    def describe(self, tiles: np.ndarray) -> Features:
        """The expensive half. It depends on the backbone alone, so its result outlives any retraining."""
        return describe(tiles, self.backbone, self.weights)

    def classify(self, features: Features) -> Calls:
        """The cheap half, for one or more tiles."""
        parts = []
        for start in range(0, len(features["embedding"]), _BATCH):
            batch = {key: array[start : start + _BATCH] for key, array in features.items()}
            parts.append((*self._head(batch), likeness(looks(batch), self._known)))
        logits, evidence, familiarity = map(np.concatenate, zip(*parts, strict=True))
        heat = evidence - evidence.min((1, 2), keepdims=True)
        return Calls(
            probabilities=np.exp(log_softmax(logits.astype(float) / self.temperature)),
            unfamiliar=familiarity < self.least_familiar,
            embeddings=features["embedding"],
            heat=heat / heat.max((1, 2), keepdims=True).clip(1e-12),
        )

    def predict(self, tiles: np.ndarray) -> Calls:
        """Classify tiles, uint8 (n, 224, 224, 3)."""
        return self.classify(self.describe(tiles))

    def save(self, path: Path) -> None:
        save_arrays(path, self.arrays, {name: getattr(self, name) for name in _DESCRIPTION})


_DESCRIPTION = [field.name for field in fields(Classifier) if field.name not in ("arrays", "weights")]


def load_classifier(path: str | Path, weights: Path | None = None) -> Classifier:
    """Open a `classifier.safetensors`. Its backbone's `weights` come from the hub, unless a file of them is named."""
    arrays, description = load_arrays(Path(path))
    if not description.keys() >= set(_DESCRIPTION):
        raise InputError(f"{path}: not a trained classifier")
    weights = weights or hub_weights(description["backbone"])
    classifier = Classifier(**{name: description[name] for name in _DESCRIPTION}, arrays=arrays, weights=weights)
    if weights_digest(classifier.backbone, weights) != classifier.backbone_digest:
        raise InputError(f"{path}: trained on other weights of {classifier.backbone}. Name those in `weights:`.")
    return classifier
