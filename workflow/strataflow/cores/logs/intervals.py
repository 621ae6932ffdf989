"""From calls and people's labels to the log: one interval a tile, with a person's word before the classifier's."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.cores.columns import CORNERS
from strataflow.cores.labels import as_classes, read_source
from strataflow.cores.settings import NOT_CORE, TileSource
from strataflow.errors import listed

logger = logging.getLogger(__name__)


def probability_columns(tiles: pd.DataFrame) -> list[str]:
    return [name for name in tiles if name.startswith("p_")]


def classes_in(tiles: pd.DataFrame) -> list[str]:
    return [name.removeprefix("p_") for name in probability_columns(tiles)]


def read_labels(files: Sequence[Path], classes: str | Sequence[str] | None, known: Sequence[str]) -> pd.DataFrame:
    """People's labels, oldest first: file, label and a rectangle. Each is spelt as in `classes`, or else `known`."""
    if not files:
        return pd.DataFrame(columns=["file", "label", "origin", *CORNERS])
    labels = pd.concat([read_source(TileSource(path=file)) for file in files], ignore_index=True)
    return labels.assign(label=as_classes(labels, classes or [*known, *labels.label.unique()]))


def _persons_labels(tiles: pd.DataFrame, labels: pd.DataFrame) -> pd.Series:
    """For each tile, the latest label whose rectangle holds its middle. A label thus outlives a change of tiling."""
    said = np.full(len(tiles), "", object)
    rows_of, unused = tiles.groupby(tiles.file.map(os.path.abspath)).indices, []
    x, y = ((tiles[low] + tiles[high]).to_numpy() / 2 for low, high in (("x0", "x1"), ("y0", "y1")))
    labels = labels.assign(file=labels.file.map(os.path.abspath))
    for file, label, origin, x0, y0, x1, y1 in labels[["file", "label", "origin", *CORNERS]].to_numpy():
        rows = rows_of.get(file, np.empty(0, int))
        across, down = np.abs(x[rows] - (x0 + x1) / 2) / (x1 - x0), np.abs(y[rows] - (y0 + y1) / 2) / (y1 - y0)
        away = np.maximum(across, down)
        # Tiles may part a little, so a label between two of them goes to the nearer.
        held = rows[away <= max(away.min(initial=0.75), 0.499)]
        said[held] = label
        unused += [origin] * (not len(held) and label != NOT_CORE)
    if unused:
        logger.warning("These labels lie where this log has no rock, so they only train: %s", listed(unused))
    return pd.Series(said, tiles.index, str)


def logged_tiles(calls: pd.DataFrame, labels: pd.DataFrame, stated: Sequence[str]) -> pd.DataFrame:
    """Each tile with its class, p_CLASS for classes of rock, and source: person, classifier or empty if neither.

    A tile that is not core keeps that class here, and is left out by `rock_only`.
    """
    called, tiles = classes_in(calls), calls.drop(columns=["heat", "embedding"], errors="ignore")
    said = _persons_labels(tiles, labels)
    likeliest = np.array(called)[tiles[probability_columns(tiles)].to_numpy().argmax(1)] if called else ""
    tiles["class"] = said.where(said != "", likeliest)
    tiles["source"] = np.where(said != "", "person", "classifier" if called else "")
    tiles["unfamiliar"] = tiles.get("unfamiliar", False) & (said == "")
    names = [name for name in dict.fromkeys([*stated, *called, *sorted(set(said))]) if name not in ("", NOT_CORE)]
    chances = tiles.reindex(columns=[f"p_{name}" for name in names], fill_value=0.0).astype(float)
    chances[said != ""] = np.equal.outer(said[said != ""].to_numpy(), np.array(names, object)).astype(float)
    chances = chances.div(chances.sum(axis=1), axis=0)
    tiles = tiles.drop(columns=probability_columns(tiles)).join(chances)
    return tiles.sort_values(["well", "top"], kind="stable")


def rock_only(tiles: pd.DataFrame) -> pd.DataFrame:
    return tiles[tiles["class"] != NOT_CORE]


def read_calls(batches: Sequence[Path]) -> pd.DataFrame:
    tables = [pd.read_parquet(batch) for batch in batches]
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
