"""Pictures of how a classifier did on its test tiles."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

_COLUMNS, _MOST_MISTAKES = 6, 24
_NAMES_AS_TEXT: Any = {"text.parse_math": False}


def _figure(size: tuple[float, float], title: str, metrics: Mapping[str, Any]) -> Figure:
    figure = Figure(size, layout="constrained")
    title = title if "confusion" in metrics else "No tiles were held out for testing"
    figure.suptitle(title + ("\nA demonstration, trained on synthetic core" if metrics["demonstration"] else ""))
    return figure


@mpl.rc_context(_NAMES_AS_TEXT)
def draw_confusion(metrics: Mapping[str, Any], path: Path) -> None:
    """Test tiles by label and prediction, shaded by their share of the label."""
    names, seeds = list(metrics["classes"]), len(metrics["seeds"])
    side = min(3 + 0.6 * len(names), 20)
    figure = _figure((side + 0.5, side), "Test tiles" + f", mean of {seeds} seeds" * (seeds > 1), metrics)
    if "confusion" in metrics:
        counts = np.array(metrics["confusion"])
        shares = counts / counts.sum(1, keepdims=True).clip(1)
        axes = figure.subplots()
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(counts):
            text = f"{round(counts[row, column], 1):g}\n{shares[row, column]:.0%}"
            axes.text(column, row, text, ha="center", va="center", color="w" if shares[row, column] > 0.6 else "k")
        axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="Predicted", ylabel="Labelled")
        accuracy, balanced = (metrics[key]["mean"] for key in ("accuracy", "balanced_accuracy"))
        axes.set_title(f"Accuracy {accuracy:.1%}, balanced {balanced:.1%}", fontsize=10)
    figure.savefig(path, dpi=120)


@mpl.rc_context(_NAMES_AS_TEXT)
def draw_mistakes(calls: pd.DataFrame, pixels: np.ndarray, metrics: Mapping[str, Any], path: Path) -> None:
    """The test tiles that were called wrongly, most confident first: there, a label is often what is wrong."""
    tested = calls[calls.split == "test"]
    wrong = tested[tested.label != tested.predicted].sort_values("confidence", ascending=False, kind="stable")
    shown = wrong.head(_MOST_MISTAKES)
    rows = -(-len(shown) // _COLUMNS)
    title = f"{len(wrong)} of {len(tested)} test tiles are wrong" + ", the most confident first" * (len(wrong) > 1)
    figure = _figure((2 * _COLUMNS, 0.7 + 2.5 * rows), title, metrics)
    for place, tile in enumerate(shown.to_dict("records"), 1):
        axes = figure.add_subplot(rows, _COLUMNS, place, xticks=[], yticks=[])
        axes.imshow(pixels[tile["slot"]])
        axes.set_title(f"Labelled {tile['label']}\nCalled {tile['predicted']} ({tile['confidence']:.0%})", fontsize=8)
        axes.set_xlabel(tile["path"] if len(tile["path"]) < 36 else "…" + tile["path"][-34:], fontsize=6)
    figure.savefig(path, dpi=100)
