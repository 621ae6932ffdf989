"""Vertical sections along a line or polyline, with nearby data, faults and uncertainty."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from contourpy import ContourGenerator, contour_generator
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from scipy.ndimage import grey_opening

from strataflow.structure.bands import BAND
from strataflow.structure.observations import VECTOR
from strataflow.structure.products.drawing import (
    INK,
    axes_at,
    contact_colours,
    legend_of,
    paint_units,
    scale_note,
    set_title,
    sheet,
    symbol,
    thinned,
    trace,
)
from strataflow.structure.products.lines import chainage, points_along, project
from strataflow.structure.products.model import FAULT, Model, exaggeration_for, round_number
from strataflow.structure.products.rock import Rock

SAMPLES_UP = 150, 400  # at true scale, and exaggerated, where beds and their bands are thin
UNCROWDED = 150  # contacts on one section
CORRIDOR = 0.05  # of the section's length: how far to either side data are projected from, unless the user says
SHADE = 0.22  # the opacity of the bands
GAP = 0.75  # inches between the panels
PANEL = 8.0, 4.0  # the most inches across and up


def fault_traces(model: Model, line: np.ndarray) -> list[np.ndarray]:
    """Segments (2 ends, along and z) where the faults cross the section."""
    segments: list[np.ndarray] = []
    for start, end, (before, after) in zip(line, line[1:], pairwise(chainage(line)), strict=False):
        heading = (end - start) / (after - before)
        for fault in model.faults.values():
            ends = trace(fault, (fault.points[:, :2] - start) @ [heading[1], -heading[0]])
            along = before + (ends[..., :2] - start) @ heading
            within = (before <= along.mean(axis=1)) & (along.mean(axis=1) <= after)
            segments += list(np.stack([along, ends[..., 2]], axis=-1)[within])
    return segments


def _usual_corridor(model: Model, line: np.ndarray) -> float:
    """Narrower where contacts are so many that they would hide the beds."""
    widest = CORRIDOR * chainage(line)[-1]
    offsets = np.sort(project(model.observations.contacts, line, widest).offset)
    return round_number(max(offsets[UNCROWDED], widest / 50) if len(offsets) > UNCROWDED else widest)


def _draw_data(axes: Axes, model: Model, line: np.ndarray, corridor: float, exaggeration: float) -> None:
    observed = model.observations
    contacts, units, planes = (
        thinned(project(table, line, corridor), most)
        for table, most in ((observed.contacts, 1500), (observed.units, 800), (observed.planes, 150))
    )
    style: dict[str, Any] = {"edgecolors": INK, "linewidths": 0.6, "zorder": 6}
    unit_colours = np.array(list(model.colours.values()))[units.unit]
    axes.scatter(units.along, units.z, 14 if len(units) < 200 else 5, unit_colours, marker="s", **style)
    axes.scatter(contacts.along, contacts.z, 26 if len(contacts) < 60 else 9, contact_colours(model, contacts), **style)
    # The apparent dip is where the plane meets the section; a short tick points to the younger side.
    east, north, up = planes[VECTOR].to_numpy().T
    normals = np.column_stack([east * planes.hx + north * planes.hy, up / exaggeration])
    normals *= chainage(line)[-1] / 55 / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
    at, to_metres = planes[["along", "z"]].to_numpy(), np.array([1, 1 / exaggeration])
    bed, tick = normals[:, ::-1] * [1, -1] * to_metres, 0.5 * normals * to_metres * planes[["polarised"]].to_numpy()
    marks = [*np.stack([at - bed, at + bed], axis=1), *np.stack([at, at + tick], axis=1)]
    axes.add_collection(LineCollection(marks, colors=INK, linewidths=1.5, zorder=6))


def _score_contours(along: np.ndarray, up: np.ndarray, rock: Rock) -> Iterator[ContourGenerator]:
    for index in range(rock.scores.shape[1]):
        scores = np.where(rock.removed(index), np.nan, rock.scores[:, index]).reshape(len(up), len(along))
        yield contour_generator(along, up, scores, fill_type="OuterCode", line_type="Separate")


def _draw_bands(axes: Axes, contours: list[ContourGenerator]) -> None:
    """As one shape, so that bands which overlap grow no darker."""
    outlines = [outline for contour in contours for outline in map(Path, *contour.filled(-BAND, BAND))]
    axes.add_artist(PathPatch(Path.make_compound_path(*outlines), fc=INK, alpha=SHADE, linewidth=0, zorder=2))


def _draw_entropy(axes: Axes, bar: Axes, along: np.ndarray, up: np.ndarray, rock: Rock) -> ScalarMappable:
    entropy = rock.entropy.reshape(len(up), -1)
    if "spreads" in rock.values:
        entropy = grey_opening(entropy, size=2)  # a band narrower than the samples would show as beads
    levels = np.linspace(0, max(1, np.ceil(2 * np.nan_to_num(entropy).max() - 0.01) / 2), 11)
    shades = axes.contourf(along, up, entropy.clip(0, levels[-1]), levels, cmap="magma_r")
    Colorbar(bar, shades, ticks=list(levels[::5]), location="top")
    set_title(axes, "Entropy of the unit (bits)")
    return shades


def _place(point: np.ndarray, length: float) -> str:
    digits = max(0, 3 - int(np.log10(length)) - 1)
    return f"({point[0]:.{digits}f}, {point[1]:.{digits}f})"


def draw_section(
    model: Model, name: str, line: np.ndarray, exaggeration: float | None = None, corridor: float | None = None
) -> Figure:
    """The units along `line` (corners, xy), above a panel of their entropy where the model has one."""
    corners, (bottom, top) = chainage(line), model.observations.bounds[:, 2]
    length = corners[-1]
    exaggeration = exaggeration or exaggeration_for(float(length), float(top - bottom))
    corridor = corridor or _usual_corridor(model, line)
    (along, path), up = points_along(line), np.linspace(bottom, top, SAMPLES_UP[exaggeration > 1])
    rock = model.rock_at(np.column_stack([np.tile(path, (len(up), 1)), up.repeat(len(along))]))
    faults, banded = fault_traces(model, line), "spreads" in rock.values

    legend = legend_of(model, bool(faults))
    legend += [Patch(fc=INK, alpha=SHADE, label="90% band")] * banded
    legend += [symbol("Contact", marker="o")] * bool(len(model.observations.contacts))
    legend += [symbol("Unit sample", marker="s", markersize=4)] * bool(len(model.observations.units))
    legend += [symbol("Apparent dip", linestyle="-")] * bool(len(model.observations.planes))
    size = np.array([length, (top - bottom) * exaggeration])
    width, height = size * (PANEL / size).min()
    rows = 1 + model.uncertain
    figure = sheet(max(width, 6) + 1, rows * (height + GAP) + 0.35, legend)
    head = figure.get_figheight() - 0.55
    panels = [axes_at(figure, 0.9, head - height - row * (height + GAP), width, height) for row in range(rows)]

    paint_units(panels[0], along, up, rock, model.colours)
    contours = list(_score_contours(along, up, rock))
    _draw_bands(panels[0], contours)
    _draw_data(panels[0], model, line, corridor, exaggeration)
    ends = f"{_place(line[0], length)} to {_place(line[-1], length)}"
    set_title(panels[0], f"Section {name}: {ends}\n{scale_note(exaggeration)}; data within {corridor:g} m")
    if model.uncertain:
        bar = axes_at(figure, max(width, 3.5) - 0.6, head - height - GAP + 0.06, 1.5, 0.08)
        one_bit = _draw_entropy(panels[1], bar, along, up, rock).to_rgba(np.array(1.0))
        # However narrow its band, each contact shows with the one bit that it has.
        contacts = [np.asarray(part) for contour in contours for part in contour.lines(0)]
        panels[1].add_collection(LineCollection(contacts, colors=[tuple(one_bit)], linewidths=0.8))
    for axes in panels:
        axes.add_collection(LineCollection(faults, colors=FAULT, linewidths=2, capstyle="round", zorder=3))
        if model.observations.terrain:
            axes.fill_between(along, model.ground(path), top, color="white", linewidth=0, zorder=4)
            axes.plot(along, model.ground(path), color=INK, linewidth=1, zorder=4)
        axes.vlines(corners[1:-1], bottom, top, INK, linestyles=":", linewidth=1, zorder=5)
        axes.set(xlim=(0, length), ylim=(bottom, top), ylabel="Elevation (m)")
        axes.spines[:].set_zorder(7)
    panels[-1].set_xlabel("Distance along the section (m)")
    return figure
