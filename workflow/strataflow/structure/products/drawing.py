"""What the structural figures share. Axes are placed in inches: matplotlib's layout engines would draw each twice."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import pyvista as pv
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from strataflow.structure.products.model import FAULT, Model
from strataflow.structure.products.rock import Rock

INK, DPI = "#26282b", 140
LEGEND_ROW = 0.2  # inches
MOST_LEGEND_ROWS = 24
NEAR = 0.04  # of the model's height: what lies this close to the ground, or to a plan's level, is drawn on it

# Users' names stay text: a pair of dollar signs is no formula. Coordinates are written out in full.
mpl.rcParams.update(
    {"text.parse_math": False, "font.size": 9, "axes.formatter.useoffset": False, "axes.formatter.limits": (-5, 9)}
)


def axes_at(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    axes.locator_params(nbins=6)
    return axes


def set_title(axes: Axes, title: str) -> None:
    # A stated y spares matplotlib from measuring every tick label.
    axes.set_title(title, loc="left", y=1, fontsize=10)


def symbol(label: str, **style: Any) -> Line2D:
    style = {"color": INK, "linestyle": "none", "markerfacecolor": "white"} | style
    return Line2D([], [], label=label, **style)


def legend_of(model: Model, faults: bool) -> list[Artist]:
    units: list[Artist] = [Patch(fc=colour, ec=INK, lw=0.5, label=unit) for unit, colour in model.colours.items()]
    return units + [symbol("Fault", color=FAULT, linestyle="-", linewidth=2)] * faults


def sheet(width: float, height: float, legend: list[Artist]) -> Figure:
    """A figure with that many inches free at its lower left, and the legend to the right of them."""
    columns = -(-len(legend) // MOST_LEGEND_ROWS)
    longest = max(len(str(entry.get_label())) for entry in legend)
    height = max(height, 0.6 + LEGEND_ROW * -(-len(legend) // columns))
    figure = Figure((width + columns * (0.7 + 0.075 * longest), height), DPI)
    corner = {"bbox_to_anchor": (width, height - 0.25), "bbox_transform": figure.dpi_scale_trans}
    figure.legend(handles=legend, loc="upper left", ncols=columns, frameon=False, **corner)
    return figure


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, pil_kwargs={"compress_level": 3})


def paint_units(axes: Axes, across: np.ndarray, up: np.ndarray, rock: Rock, colours: dict[str, str]) -> None:
    """Fill a grid of samples (up, across). Younger units are painted over older ones, which erodes their contacts."""
    for unit, colour in reversed(list(enumerate(colours.values()))):
        claim = np.where(rock.values["inside"], rock.claims[:, unit], np.nan).reshape(len(up), len(across))
        if (claim > 0).any():
            tiny = np.finfo(float).tiny
            axes.contourf(across, up, claim, [tiny, np.inf], colors=[colour], antialiased=True, zorder=1)
            if (claim <= 0).any():
                axes.contour(across, up, claim, [tiny], colors=INK, linewidths=0.7, zorder=1)


def trace(surface: pv.PolyData, level: np.ndarray) -> np.ndarray:
    """The segments (segments, 2 ends, xyz) along which `level`, given at the surface's points, is zero."""
    lines = surface.copy(deep=False).contour([0.0], scalars=np.asarray(level))
    return np.asarray(lines.points)[lines.lines.reshape(-1, 3)[:, 1:]] if lines.n_cells else np.zeros((0, 2, 3))


def on_rim(surface: pv.PolyData) -> np.ndarray:
    """A mask of the points at the ends of edges that only one triangle has."""
    ends = np.sort(np.asarray(surface.regular_faces, np.int64)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    edges, uses = np.unique(ends[:, 0] * surface.n_points + ends[:, 1], return_counts=True)
    return np.isin(np.arange(surface.n_points), np.divmod(edges[uses == 1], surface.n_points))


def outcrop(model: Model, fault: pv.PolyData) -> np.ndarray:
    """The trace of a fault on the ground. Its rim counts too, since it was cut off at the mesh's coarser ground."""
    heights = np.asarray(fault.points[:, 2] - model.ground(fault.points))
    heights[on_rim(fault) & (heights > -NEAR * np.ptp(model.observations.bounds[:, 2]))] = 1e-9
    return trace(fault, heights)


def thinned(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """At most that many rows, since more symbols would hide the model."""
    return table.sample(most, random_state=0) if len(table) > most else table


def contact_colours(model: Model, contacts: pd.DataFrame) -> list[str]:
    return [model.colours[model.observations.stratigraphy.contacts[index].name] for index in contacts.contact]


def scale_note(exaggeration: float) -> str:
    return "true scale" if exaggeration == 1 else f"vertical exaggeration ×{exaggeration:g}"
