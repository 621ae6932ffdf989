"""Score classifiers on test tiles, over repeated seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from strataflow.cores.calibration import class_weights
from strataflow.cores.columns import CORNERS

_BINS = 10


def confusion_matrix(labels: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts by (label, prediction)."""
    return np.bincount(labels * classes + predicted, minlength=classes**2).reshape(classes, classes)


def scores(labels: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """Accuracy, the mean of the tested classes' accuracies, and the mean gap between confidence and being right."""
    right, confidence = probabilities.argmax(1) == labels, probabilities.max(1)
    weights = class_weights(labels) / len(labels)
    gaps = np.bincount(np.minimum(confidence * _BINS, _BINS - 1).astype(int), weights * (confidence - right))
    return {
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(np.mean([right[labels == label].mean() for label in set(labels)])),
        "calibration_error": float(np.abs(gaps).sum()),
    }


def spread(figures: Sequence[float]) -> dict[str, float]:
    return {"min": min(figures), "mean": float(np.mean(figures)), "max": max(figures)}


def summary(tiles: pd.DataFrame, classes: list[str], probabilities: Sequence[np.ndarray]) -> dict[str, Any]:
    """Counts of tiles by class and split, and, if any were tested, each score's range over the seeds.

    `probabilities` has one array (tiles, classes) a seed. `confusion` and `right` are means over the seeds.
    """
    counts = pd.crosstab(tiles.label, tiles.split).reindex(classes, columns=["train", "validation", "test"])
    figures: dict[str, Any] = {
        "split_by": tiles.grouped_by.iloc[0],
        "classes": counts.fillna(0).astype(int).to_dict("index"),
    }
    tested = (tiles.split == "test").to_numpy()
    if not tested.any():
        return figures
    labels = pd.Categorical(tiles.label[tested], classes).codes.astype(int)
    runs = [scores(labels, seed[tested]) for seed in probabilities]
    confusion = np.mean([confusion_matrix(labels, seed[tested].argmax(1), len(classes)) for seed in probabilities], 0)
    for name, right in zip(classes, confusion.diagonal(), strict=True):
        figures["classes"][name]["right"] = float(right)
    return figures | {key: spread([run[key] for run in runs]) for key in runs[0]} | {"confusion": confusion.tolist()}


def predictions(
    tiles: pd.DataFrame, classes: list[str], probabilities: np.ndarray, unfamiliar: np.ndarray
) -> pd.DataFrame:
    """One row a tile, for users."""
    table = tiles[["path", "label"]].assign(predicted=np.take(classes, probabilities.argmax(1)), split=tiles.split)
    table[[f"p_{name}" for name in classes]] = probabilities.round(4)
    rectangles = tiles[CORNERS].dropna(axis=1, how="all").round(1)
    return table.assign(unfamiliar=unfamiliar, well=tiles.well).join(rectangles)
