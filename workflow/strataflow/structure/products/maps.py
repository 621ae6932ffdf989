"""The geological map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LightSource
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from strataflow.structure.observations import VECTOR, XYZ
from strataflow.structure.products.drawing import (
    INK,
    NEAR,
    axes_at,
    contact_colours,
    legend_of,
    outcrop,
    paint_units,
    set_title,
    sheet,
    symbol,
    thinned,
    trace,
)
from strataflow.structure.products.model import FAULT, Model

SAMPLES = 220, 450  # along the longer side: for a level plan, and for terrain, which has finer detail
PANEL = 7.5, 6.0  # the most inches across and up


def _elevations(model: Model, places: np.ndarray, level: float | None) -> np.ndarray:
    return model.ground(places) if level is None else np.full(len(places), level)


def _draw_data(axes: Axes, model: Model, level: float | None) -> None:
    observed, extent = model.observations, np.ptp(model.observations.bounds, axis=0)
    contacts, planes = (
        thinned(rows[abs(rows.z - _elevations(model, rows[XYZ].to_numpy(), level)) <= NEAR * extent[2]], most)
        for rows, most in ((observed.contacts, 1500), (observed.planes, 150))
    )
    size = 22 if len(contacts) < 200 else 7
    axes.scatter(contacts.x, contacts.y, size, contact_colours(model, contacts), edgecolors=INK, lw=0.5, zorder=4)
    normals, at = planes[VECTOR].to_numpy(), planes[["x", "y"]].to_numpy()
    downhill = np.copysign(1, normals[:, 2:]) * normals[:, :2]
    downhill *= extent[:2].max() / 70 / np.linalg.norm(downhill, axis=1, keepdims=True).clip(1e-9)
    strike = downhill[:, ::-1] * [1, -1]
    marks = [*np.stack([at - strike, at + strike], axis=1), *np.stack([at, at + 0.6 * downhill], axis=1)]
    axes.add_collection(LineCollection(marks, colors=INK, linewidths=1.1, zorder=5))
    if len(planes) <= 60:
        for place, up in zip(at + 1.6 * downhill, normals[:, 2], strict=True):
            dip = f"{np.degrees(np.arccos(min(1, abs(up)))):.0f}"
            axes.annotate(dip, place, fontsize=6.5, ha="center", va="center", zorder=5, clip_on=True)


def map_level(model: Model) -> float | None:
    """None on terrain. Without it, the elevation that cuts the most geology: the mean of the contacts."""
    observed = model.observations
    heights = observed.contacts.z if len(observed.contacts) else observed.bounds[:, 2]
    return None if observed.terrain else float(f"{np.mean(heights):.4g}")


def draw_map(model: Model, lines: dict[str, np.ndarray]) -> Figure:
    """The units on the terrain or on a level plan, with faults, nearby data and the `lines` of the sections."""
    (low, high), level = model.observations.bounds[:, :2], map_level(model)
    counts = np.ceil(SAMPLES[level is None] * (high - low) / (high - low).max()).astype(int) + 1
    x, y = map(np.linspace, low, high, counts)
    places = np.column_stack([np.tile(x, len(y)), y.repeat(len(x))])
    faults = [outcrop(model, f) if level is None else trace(f, f.points[:, 2] - level) for f in model.faults.values()]
    legend = [*legend_of(model, bool(faults)), symbol("Section", linestyle="--", linewidth=1)]
    legend += [symbol("Contact", marker="o")] * bool(len(model.observations.contacts))
    legend += [symbol("Strike and dip", linestyle="-")] * bool(len(model.observations.planes))
    width, height = (high - low) * (PANEL / (high - low)).min()
    figure = sheet(max(width, 3.5) + 1.2, height + 0.95, legend)
    axes = axes_at(figure, 1.0, figure.get_figheight() - height - 0.4, width, height)

    heights = _elevations(model, places, level)
    paint_units(axes, x, y, model.rock_at(np.column_stack([places, heights])), model.colours)
    if level is None:
        # Hillshading takes the first row for the northernmost.
        light = LightSource().hillshade(heights.reshape(len(y), -1)[::-1], dx=x[1] - x[0], dy=y[1] - y[0])
        shadow = np.dstack([np.zeros((*light.shape, 3)), 0.4 * (1 - light) ** 1.5])
        axes.imshow(shadow, extent=(low[0], high[0], low[1], high[1]), aspect="auto", zorder=2)
    for segments in faults:
        axes.add_collection(
            LineCollection(list(segments[..., :2]), colors=FAULT, linewidths=2, capstyle="round", zorder=3)
        )
    _draw_data(axes, model, level)
    halo = [withStroke(linewidth=2.5, foreground="white")]
    for name, line in lines.items():
        axes.plot(*line.T, "--", color=INK, linewidth=1, zorder=6)
        axes.annotate(name, 0.8 * line[0] + 0.2 * line[1], ha="center", path_effects=halo, zorder=6, clip_on=True)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xlabel="Easting (m)", ylabel="Northing (m)")
    axes.locator_params(axis="x", nbins=max(2, int(width)))
    set_title(axes, "Geological map" if level is None else f"Level plan at an elevation of {level:g} m")
    return figure
