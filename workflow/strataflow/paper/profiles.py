"""Folds seen along their axis, modelled against true: Hillier's Fig. 5e and Fig. 8."""

from collections.abc import Mapping

import numpy as np
import pyvista as pv
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from strataflow.structure.observations import VECTOR, XYZ
from strataflow.structure.products.charts import BLUE, RED
from strataflow.structure.products.drawing import axes_at, set_title, sheet, symbol, trace
from strataflow.structure.products.model import Model

GREY = "#b5b5b5"
SLICES = np.linspace(-0.35, 0.35, 5)  # along the axis, in widths of the model
PANEL = 3.6, 2.2  # inches


def draw_profiles(models: Mapping[str, Model], truth: Mapping[str, pv.PolyData]) -> Figure:
    """One panel a model, with five slices across a level fold axis. Where a fold is cylindrical, they coincide."""
    observed = next(iter(models.values())).observations
    poles, middle = observed.planes[VECTOR].to_numpy(), observed.bounds.mean(axis=0)
    axis = np.append(np.linalg.eigh((poles.T @ poles)[:2, :2])[1][:, 0], 0)
    view, breadth = np.array([np.cross(axis, [0, 0, 1]), [0, 0, 1]]).T, np.ptp(observed.bounds[:, :2], axis=0).min()

    def seen(points: np.ndarray) -> np.ndarray:
        return (points - middle * [1, 1, 0]) @ view

    def slices(surfaces: Mapping[str, pv.PolyData]) -> list[np.ndarray]:
        levels = ((each, (each.points - middle) @ axis - at * breadth) for each in surfaces.values() for at in SLICES)
        return [segment for surface, level in levels for segment in seen(trace(surface, level))]

    legend = [symbol("True", color=GREY, linestyle="-", linewidth=3), symbol("Modelled", color=RED, linestyle="-")]
    legend.append(symbol("Contact", marker="o", color=BLUE, markerfacecolor=BLUE, markersize=3))
    columns, (width, height) = min(len(models), 3), PANEL
    figure = sheet(columns * (width + 0.5) + 0.3, -(-len(models) // columns) * (height + 0.65) + 0.2, [*legend])
    true = slices(truth)
    for place, (title, model) in enumerate(models.items()):
        row, column = divmod(place, columns)
        bottom = figure.get_figheight() - (row + 1) * (height + 0.65) + 0.3
        axes = axes_at(figure, 0.7 + column * (width + 0.5), bottom, width, height)
        axes.add_collection(LineCollection(true, colors=GREY, linewidths=3, capstyle="round"))
        axes.add_collection(LineCollection(slices(model.surfaces), colors=RED, linewidths=0.5))
        axes.plot(*seen(observed.contacts[XYZ].to_numpy()).T, "o", color=BLUE, markersize=2.5)
        axes.set(xlim=(-breadth / 2, breadth / 2), ylim=observed.bounds[:, 2], aspect="equal")
        axes.set(ylabel="" if column else "Elevation (m)")
        axes.set(xlabel="Distance across the fold (m)" if place >= len(models) - columns else "")
        set_title(axes, title)
    return figure
