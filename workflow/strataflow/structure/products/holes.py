"""The log that the model predicts for a planned drill hole."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from strataflow.structure.bands import BAND
from strataflow.structure.observations import XYZ
from strataflow.structure.products.drawing import INK, axes_at, legend_of, set_title, sheet, symbol
from strataflow.structure.products.model import FAULT, Model
from strataflow.structure.products.rock import Rock

UNMODELLED = "(outside the model)"


def _band(depths: np.ndarray, scores: np.ndarray, step: int) -> list[float]:
    """The depths around `step` between which the score stays within the 90% band; NaN for a side that never ends."""
    ends = []
    for walk in (np.arange(step + 1, -1, -1), np.arange(step, len(depths))):
        sizes = scores[walk] * np.sign(scores[walk[1]] - scores[walk[0]])
        out = np.argmax(np.abs(sizes[1:]) >= BAND) + 1
        share = (np.copysign(BAND, sizes[out]) - sizes[out - 1]) / (sizes[out] - sizes[out - 1])
        end = depths[walk[out - 1]] + share * (depths[walk[out]] - depths[walk[out - 1]])
        ends.append(end if abs(sizes[out]) >= BAND else np.nan)
    return ends


def _boundary(rock: Rock, depths: np.ndarray, units: np.ndarray, step: int) -> dict[str, object]:
    """What the hole crosses between samples `step` and `step + 1`."""
    pair, middle = np.s_[step : step + 2], depths[step : step + 2].mean()
    if units[pair].min() < 0:
        return {"top": middle}
    order = rock.stratigraphy
    younger = min(order.base_of(units[pair].min()), len(order.contacts) - 1)
    if np.ptp(rock.values.get("sides", np.zeros((len(depths), 1)))[pair], axis=0).max(initial=0) > 0.05:
        return {"top": middle, "top_is": "fault"}
    # A unit ends at its own contact, or against the surface that it lies on.
    ends = [index for index in (younger, *order.floors(younger)) if np.prod(rock.levels[pair, index]) <= 0]
    if not ends:
        return {"top": middle, "top_is": "contact"}
    before, after = rock.levels[pair, ends[0]]
    found = {"top": depths[step] + np.ptp(depths[pair]) * before / (before - after), "top_is": "contact"}
    if np.isfinite(rock.scores[pair, ends[0]]).all():
        found["top_shallowest"], found["top_deepest"] = _band(depths, rock.scores[:, ends[0]], step)
    return found


def predict_log(model: Model, depths: np.ndarray, points: np.ndarray) -> pd.DataFrame:
    """One row an interval, from close samples along a hole. Depths are along it, and x, y, z is each interval's top."""
    rock = model.rock_at(points)
    # The collar may lie on the ground itself.
    units = np.where(points[:, 2] <= model.ground(points) + 1e-6, rock.units, -1)
    steps = np.flatnonzero(np.diff(units))
    rows = [{"top": depths[0], "top_is": "collar"}, *(_boundary(rock, depths, units, step) for step in steps.tolist())]
    log = pd.DataFrame(rows, columns=["top", "base", "unit", "top_is", "top_shallowest", "top_deepest", "probability"])
    starts = np.append(0, steps + 1)
    log["base"] = [*log.top[1:], depths[-1]]
    log["unit"] = np.array([*model.colours, UNMODELLED])[units[starts]]
    if model.uncertain:
        chances = np.where(units < 0, np.nan, rock.probabilities[np.arange(len(units)), units])
        log["probability"] = np.add.reduceat(chances, starts) / np.diff(starts, append=len(units))
    return log.assign(**{axis: np.interp(log.top, depths, along) for axis, along in zip(XYZ, points.T, strict=True)})


def draw_log(model: Model, name: str, log: pd.DataFrame, depths: np.ndarray, points: np.ndarray) -> Figure:
    legend = legend_of(model, bool((log.top_is == "fault").any()))
    legend += [symbol("90% band", marker="|", markersize=10)] * bool(log.top_deepest.notna().any())
    figure = sheet(5.2 if model.uncertain else 2.6, 6.4, legend)
    column = axes_at(figure, 0.8, figure.get_figheight() - 5.9, 1.5, 5.5)
    colours = [model.colours.get(unit, "white") for unit in log.unit]
    column.bar(0.5, log.base - log.top, 1, log.top, color=colours, edgecolor=INK, linewidth=0.6)
    column.hlines(log.top[log.top_is == "fault"], 0, 1, FAULT, linewidth=2.5)
    # Staggered, so that bands which overlap stay apart.
    column.vlines(0.7 + 0.1 * (log.index % 3), log.top_shallowest, log.top_deepest, INK, linewidth=1.5)
    for top in log.top[log.top.diff() > depths[-1] / 50]:  # those with room for a label
        column.text(0.04, top, f"{top:.4g} m" if top < 1000 else f"{top:.0f} m", va="bottom", fontsize=7.5)
    column.set(xlim=(0, 1), ylim=(depths[-1], 0), xticks=[], ylabel="Depth along the hole (m)")
    set_title(column, f"Predicted log of {name}")
    if model.uncertain:
        chances = axes_at(figure, 2.5, figure.get_figheight() - 5.9, 2.5, 5.5)
        edges = model.rock_at(points).probabilities.cumsum(axis=1)
        modelled = log.unit.to_numpy()[np.searchsorted(log.top, depths, "right") - 1] != UNMODELLED
        for edge, colour in reversed(list(zip(edges.T, model.colours.values(), strict=True))):
            chances.fill_betweenx(depths, 0, edge, where=list(modelled), color=colour, linewidth=0)
        chances.set(xlim=(0, 1), ylim=(depths[-1], 0), yticks=[], xlabel="Probability of each unit")
    return figure
