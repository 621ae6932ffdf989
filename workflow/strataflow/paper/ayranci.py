"""The tables of Ayranci et al. (2021). Its counts are those of its best run in ten; ours are means over the seeds."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

Metrics = Mapping[str, Mapping[str, Any]]  # by recipe

# For each class: training images, test images, and those of the latter that were right.
_COUNTS = {
    "two_class": {"BI 0": (424, 106, 104), "BI 1-6": (617, 156, 152)},
    "three_class": {"BI 0": (424, 106, 100), "BI 1-2": (287, 73, 62), "BI 3-6": (330, 83, 71)},
}
_ACCURACY = {"two_class": (93.8, 95.9, 97.7), "three_class": (85.1, 86.8, 88.9)}
_COLUMNS = ["Source", "Class", "Images", "Training", "Test", "Accurate", "Misclassified", "Accurate (%)"]
_RANGE = ["Lowest (%)", "Mean (%)", "Highest (%)"]


def _rows(source: str, counts: Mapping[str, tuple[int, int, float]], accuracy: tuple[float, ...]) -> list[list[object]]:
    totals = tuple(map(sum, zip(*counts.values(), strict=True)))
    rows: list[list[object]] = [
        [source, name, train + test, train, test, right, test - right, round(100 * right / test, 1) if test else None]
        for name, (train, test, right) in {**counts, "Total": totals}.items()
    ]
    return [*([*row, None, None, None] for row in rows[:-1]), [*rows[-1], *accuracy]]


def experiment_table(scheme: str, metrics: Metrics) -> pd.DataFrame:
    """Table 1 or Table 2. Training images include those for validation."""
    rows = _rows("Published", _COUNTS[scheme], _ACCURACY[scheme])
    for recipe, figures in metrics.items():
        counts = {
            name: (count["train"] + count["validation"], count["test"], count["right"])
            for name, count in figures["classes"].items()
        }
        accuracy = tuple(round(100 * figures["accuracy"][key], 1) for key in ("min", "mean", "max"))
        rows += _rows(f"{recipe.capitalize()} recipe", counts, accuracy)
    return pd.DataFrame(rows, columns=_COLUMNS + _RANGE, dtype=object)


def confusion_table(metrics: Metrics) -> pd.DataFrame:
    """Test images by label and prediction, in three classes. The text gives only the published diagonal."""
    rows: list[dict[str, object]] = [
        {"Source": "Published", "Labelled": name, f"Called {name}": right}
        for name, (_, _, right) in _COUNTS["three_class"].items()
    ]
    for recipe, figures in metrics.items():
        called = [f"Called {name}" for name in figures["classes"]]
        for name, counts in zip(figures["classes"], figures["confusion"], strict=True):
            cells = dict(zip(called, counts, strict=True))
            rows.append({"Source": f"{recipe.capitalize()} recipe", "Labelled": name, **cells})
    return pd.DataFrame(rows, dtype=object)
