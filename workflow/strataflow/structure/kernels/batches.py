"""Batches of equations, each a subgraph small enough to solve exactly, so that time grows in step with the data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from strataflow.structure.kernels.equations import Equations

WHOLE = 1000  # rows that are solved as one batch
LEARNING = 450  # rows in a batch that the layer learns from
CORE = 250  # rows in one column of a larger model; its batch has as many again from around it
BACKBONE = 100  # rows from all over the model, which every batch shares
MARGIN = 0.1  # of a column's width, on either side of its edge, over which it fades into its neighbours


def _plan_view(coordinates: np.ndarray, up: np.ndarray) -> np.ndarray:
    return np.delete(coordinates, np.abs(up).argmax(), axis=1)


def _spread_out(equations: Equations, plan: np.ndarray, count: int) -> np.ndarray:
    """About `count` random rows, with a few of each kind and contact. A vertical hole or a dip is taken whole."""
    _, place = np.unique(plan.round(6), axis=0, return_inverse=True)
    lots = pd.Series(np.random.default_rng(0).random(len(plan))[place])
    rank_in_group = lots.groupby([equations.rows.kind, equations.rows.contact]).rank(method="first")
    return np.flatnonzero((lots.rank(method="min") <= count) | (rank_in_group <= 6))


def _nearest(plan: np.ndarray, low: np.ndarray, high: np.ndarray, count: int) -> np.ndarray:
    gaps = np.maximum(np.maximum(low - plan, plan - high), 0)
    return np.argpartition(np.einsum("ij,ij->i", gaps, gaps), count)[:count]


def learning_batches(equations: Equations, up: np.ndarray) -> list[Equations]:
    """Everything if it is little. Otherwise a wide sample, for the long waves, and two close ones, for the short."""
    if len(equations) <= 1.5 * LEARNING:
        return [equations]
    plan = _plan_view(equations.rows[["x", "y", "z"]].to_numpy(), up)
    along = np.argsort(plan[:, np.ptp(plan, axis=0).argmax()], kind="stable")
    centres = plan[along[[len(plan) // 4, 3 * len(plan) // 4]]]
    close = [np.union1d(_nearest(plan, at, at, LEARNING // 2), _spread_out(equations, plan, 0)) for at in centres]
    return [equations[rows] for rows in [_spread_out(equations, plan, LEARNING), *close]]


@dataclass(frozen=True)
class Column:
    """A rectangle of the plan view, and the rows that model it."""

    low: np.ndarray  # (2,)
    high: np.ndarray
    rows: np.ndarray
    own: np.ndarray  # those of `rows` that lie in this column and no other


def _halves(plan: np.ndarray, rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> Iterator[Column]:
    if len(rows) <= CORE:
        yield Column(low, high, rows, rows)
        return
    axis = np.arange(2) == np.ptp(plan[rows], axis=0).argmax()
    first, second = np.array_split(rows[np.argsort(plan[rows][:, axis][:, 0], kind="stable")], 2)
    cut = (plan[first[-1]] + plan[second[0]]) / 2
    yield from _halves(plan, first, low, np.where(axis, cut, high))
    yield from _halves(plan, second, np.where(axis, cut, low), high)


def columns(equations: Equations, up: np.ndarray) -> list[Column]:
    plan, everything = _plan_view(equations.rows[["x", "y", "z"]].to_numpy(), up), np.arange(len(equations))
    low, high = plan.min(axis=0), plan.max(axis=0)
    if len(equations) <= WHOLE:
        return [Column(low, high, everything, everything)]
    backbone = _spread_out(equations, plan, BACKBONE)
    return [
        Column(
            c.low, c.high, np.unique(np.r_[c.own, _nearest(plan, c.low, c.high, len(c.own) + CORE), backbone]), c.own
        )
        for c in _halves(plan, everything, low, high)
    ]


def blend(columns: list[Column], coordinates: np.ndarray, up: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each column, the points that it reaches and its weight at them. The weights are not yet normalised."""
    low, high = np.min([c.low for c in columns], axis=0), np.max([c.high for c in columns], axis=0)
    # Beyond the data, a point belongs to the columns at the nearest edge.
    plan = _plan_view(coordinates, up).clip(low, high)
    order = np.argsort(plan[:, 0])
    eastings = plan[order, 0]
    for column in columns:
        margin = MARGIN * (column.high - column.low) + 1e-9
        start, end = column.low - margin, column.high + margin
        band = order[slice(*np.searchsorted(eastings, [start[0], end[0]]))]
        inside = (np.minimum(plan[band] - start, end - plan[band]) / (2 * margin)).clip(0, 1)
        # A small column has the densest data, so a large neighbour's wide margin must not drown it.
        weights = (inside**2 * (3 - 2 * inside)).prod(axis=1) / margin.sum() ** 2
        yield band[weights > 0], weights[weights > 0]
