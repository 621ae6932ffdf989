"""Cut a box's rock into tiles, and have the classifier call each."""

import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from strataflow.arrays import load_arrays, save_arrays
from strataflow.cores.backbones import Features, describe, joined
from strataflow.cores.classifier import Classifier
from strataflow.cores.columns import CORNERS
from strataflow.cores.images import open_image
from strataflow.cores.logs.cache import cached
from strataflow.cores.logs.frames import in_photo, upright_pieces
from strataflow.cores.logs.records import Box
from strataflow.cores.tiles import cut_tiles

_CLEAR_OF_WALLS = 0.9  # the most of a lane's width that a tile takes
_AT_ONCE = 64  # tiles in memory
_SAMPLE = 2000  # tiles a job whose embeddings are kept, to choose a varied first batch from
_COLUMNS = {"well": str, "path": str, "file": str, "top": float, "base": float, "turns": int, "depth_doubtful": bool}


def tiles_of(box: Box, tile_cm: float) -> pd.DataFrame:
    """One row a tile, from the top down: its square in the photo, and the depths that it stands for.

    Those depths cover each piece of rock exactly. The squares keep their size, so they overlap or part a little.
    """
    squares: list[list[float]] = []
    intervals: list[tuple[float, float]] = []
    for (left, start, right, end), (top, base) in zip(upright_pieces(box.survey), box.depths, strict=True):
        side = max(min(tile_cm * box.pixels_per_cm, _CLEAR_OF_WALLS * (right - left), end - start), 2)
        count = max(round((end - start) / max(side, tile_cm * box.pixels_per_cm)), 1)
        middles = (start + (np.arange(count) + 0.5) * (end - start) / count).clip(start + side / 2, end - side / 2)
        corners = np.column_stack([np.full(count, (left + right - side) / 2), middles - side / 2]).round()
        squares += np.hstack([corners, corners + int(side)]).tolist()
        intervals += pairwise(np.linspace(top, base, count + 1).round(4))
    tiles = pd.DataFrame(in_photo(np.array(squares), box.survey.size, box.survey.turns).astype(int), columns=CORNERS)
    photo = box.photo
    return tiles.assign(
        well=photo.well,
        path=photo.path,
        file=photo.file,
        top=[top for top, _ in intervals],
        base=[base for _, base in intervals],
        turns=box.survey.turns,
        depth_doubtful=bool(box.doubts),
    ).astype(_COLUMNS)


def _features(box: Box, squares: np.ndarray, backbone: str, weights: Path, weights_digest: str) -> Features:
    def write(path: Path) -> None:
        image = open_image(box.photo.file)
        lots = (squares[start : start + _AT_ONCE] for start in range(0, len(squares), _AT_ONCE))
        save_arrays(
            path, joined([describe(cut_tiles(image, lot, box.survey.turns), backbone, weights) for lot in lots])
        )

    inputs = [box.photo.digest, squares.tolist(), box.survey.turns, backbone, weights_digest]
    return load_arrays(cached("features.safetensors", __name__, inputs, write))[0]


def call_boxes(
    boxes: Sequence[Box], tile_cm: float, weights: Path, weights_digest: str, classifier: Classifier | None
) -> pd.DataFrame:
    """The tiles of all `boxes`, each with p_CLASS, unfamiliar and heat (a square of bytes).

    With no classifier, a sample of them has an embedding (float16 bytes) instead.
    """
    tables = [tiles_of(box, tile_cm) for box in boxes]
    every = 1 + sum(map(len, tables)) // _SAMPLE
    for box, tiles in zip(tqdm(boxes, "Classifying core", unit="photo", disable=None), tables, strict=True):
        if tiles.empty:
            continue
        backbone = classifier.backbone if classifier else "dinov2"
        features = _features(box, tiles[CORNERS].to_numpy(), backbone, weights, weights_digest)
        if classifier:
            calls = classifier.classify(features)
            tiles[[f"p_{name}" for name in classifier.classes]] = calls.probabilities
            tiles["unfamiliar"] = calls.unfamiliar
            tiles["heat"] = [(255 * heat).astype(np.uint8).tobytes() for heat in calls.heat]
        else:
            sampled = (np.arange(len(tiles)) + zlib.crc32(box.photo.digest.encode())) % every == 0
            halves = features["embedding"].astype(np.float16)
            tiles["embedding"] = [row.tobytes() if kept else b"" for row, kept in zip(halves, sampled, strict=True)]
    filled = [tiles for tiles in tables if len(tiles)]
    return (
        pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=[*CORNERS, *_COLUMNS]).astype(_COLUMNS)
    )
