"""Split tiles into training, validation and test sets, with each class in proportion and no well on two sides."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from strataflow.cores.settings import SplitSettings
from strataflow.cores.tiles import TILE_PX
from strataflow.errors import InputError, listed
from strataflow.names import loosely

logger = logging.getLogger(__name__)


def _joined(*namings: np.ndarray, pairs: np.ndarray | None = None) -> np.ndarray:
    """One number a tile, shared by all that any of the `namings` or `pairs` of rows tie together."""
    rows = np.arange(len(namings[0]))
    links = [] if pairs is None else [pairs]
    for names in namings:
        _, first, which = np.unique(names, return_index=True, return_inverse=True)
        links.append(np.column_stack([rows, first[which]]))
    ends = np.vstack(links).T
    return connected_components(coo_array((np.ones(ends.shape[1]), tuple(ends)), (len(rows),) * 2), directed=False)[1]


def duplicates(tiles: Sequence[np.ndarray]) -> np.ndarray:
    """One number a tile, shared by copies of a picture, even if one was saved again or resized."""
    cell = TILE_PX // 16
    thumbnails = np.array([tile[..., 1].reshape(16, cell, 16, cell).mean((1, 3)).ravel() for tile in tiles])
    distinct, first, which = np.unique(thumbnails, axis=0, return_index=True, return_inverse=True)
    # Blank tiles look alike without being copies, so only an exact match counts for them.
    textured = distinct.std(1) > 3
    near = KDTree(distinct[textured]).query_pairs(1.5, p=np.inf, output_type="ndarray")
    return _joined(which, pairs=first[textured][near])


def _held_out(counts: np.ndarray, free: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Which of the `free` groups to hold out, so that they have near `share` of each class but never the whole of one.

    `counts` is tiles by (group, class).
    """
    shares = counts / counts.sum(0)
    best, least = np.zeros(len(counts), bool), np.inf
    for _ in range(max(2000 // len(counts), 1) if share else 0):
        chosen, taken, miss = np.zeros(len(counts), bool), np.zeros(counts.shape[1]), np.inf
        for group in rng.permutation(np.flatnonzero(free)):
            trial = taken + shares[group]
            if trial.max() < 1 - 1e-9 and (trial_miss := ((trial - share) ** 2).sum()) < miss:
                chosen[group], taken, miss = True, trial, trial_miss
        if miss < least:
            best, least = chosen, miss
    return best


def _hold_out(tiles: pd.DataFrame, split: str, share: float, free: pd.Series, rng: np.random.Generator) -> None:
    """Move whole groups of training tiles, all of them `free`, to `split`."""
    training = tiles.split == "train"
    counts = pd.crosstab(tiles.group[training], tiles.label[training])
    movable = free[training].groupby(tiles.group[training]).all().to_numpy()
    chosen = counts.index[_held_out(counts.to_numpy(), movable, share, rng)]
    tiles.loc[training & tiles.group.isin(chosen), "split"] = split
    if share and chosen.empty and free.any():
        logger.warning("No well or photo can be spared for a %s set. Label tiles from more of them.", split)


def _groups(tiles: pd.DataFrame, copies: np.ndarray, by: str) -> tuple[np.ndarray, str]:
    """The tiles that must stay together, and a word for what ties them."""
    if by == "random":
        return copies, "random"
    photos = pd.factorize(tiles.file)[0]
    wells = np.where(tiles.well == "", -1 - photos, pd.factorize(tiles.well.map(loosely))[0])
    if (tiles.well != "").any() and (groups := _joined(wells, photos, copies)).any():
        return groups, "well"
    logger.warning("Fewer than two wells are named, so tiles are split by photo. Expect lower accuracy on a new well.")
    return _joined(photos, copies), "photo"


def split_tiles(tiles: pd.DataFrame, copies: np.ndarray, settings: SplitSettings) -> pd.DataFrame:
    """`tiles` with every `split` filled in, and the `group` of each, and what it is `grouped_by`.

    A split that a tile already has is kept, and the rest of its group follow it. `copies` is from `duplicates`.
    """
    groups, by = _groups(tiles, copies, settings.by)
    tiles = tiles.assign(group=groups, grouped_by=by)
    given = tiles.split.mask(tiles.split == "")
    splits_given = given.groupby(tiles.group).transform("nunique")
    inherited = given.groupby(tiles.group).transform("first").where(splits_given == 1)
    tiles["split"] = given.fillna(inherited).fillna("train").astype(str)
    trained = set(tiles.label[tiles.split == "train"])
    if untrained := sorted(set(tiles.label) - trained):
        raise InputError(f"No tile of {listed(untrained)} is left to train on. Check the split column.")
    if len(trained) < 2:
        raise InputError(f"Every tile is labelled {listed(trained)}. Label tiles of at least two classes.")

    rng = np.random.default_rng(settings.seed)
    if not (given == "test").any():
        _hold_out(tiles, "test", settings.test, splits_given == 0, rng)
    if not (given == "validation").any():
        _hold_out(tiles, "validation", settings.validation, pd.Series(True, tiles.index), rng)
    tested = tiles.split == "test"
    if len(leaks := tiles.path[tested & tiles.group.isin(tiles.group[~tested])]):
        logger.warning(
            "The split column tests on tiles whose well, photo or copy also trains, which flatters the score: %s",
            listed(leaks, 3),
        )
    return tiles
