"""A vertical section through a property, with the model's contacts and the nearby samples."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations
from strataflow.structure.products.drawing import INK, axes_at, scale_note, set_title, sheet, symbol, thinned
from strataflow.structure.products.lines import chainage, points_along, project
from strataflow.structure.products.model import exaggeration_for, round_number
from strataflow.structure.products.rock import Rock
from strataflow.structure.products.sampling import sample
from strataflow.structure.products.sections import PANEL

ROWS = 200
CORRIDOR = 0.1  # of the section's length


def _colours(count: int) -> np.ndarray:
    """Few classes are usually grades, and darken in their order."""
    if count <= 5:
        return mpl.colormaps["YlGnBu"](np.linspace(0.08, 0.75, count))
    return mpl.colormaps["turbo"](np.linspace(0.05, 0.95, count))


def draw_property(
    name: str, volume: Mesh, observations: Observations, samples: pd.DataFrame, line: np.ndarray, stretch: float | None
) -> Figure:
    """The likeliest class along `line` (corners, xy), above its probability, from the `classes` of `volume`."""
    length, (bottom, top) = chainage(line)[-1], observations.bounds[:, 2]
    stretch, corridor = stretch or exaggeration_for(length, top - bottom), round_number(CORRIDOR * length)
    (along, path), up = points_along(line), np.linspace(bottom, top, ROWS)
    values = sample(volume, np.column_stack([np.tile(path, (len(up), 1)), up.repeat(len(along))]))
    chances = np.ma.masked_invalid(values["classes"].reshape(len(up), len(along), -1))
    names = samples.value.cat.categories
    colours = _colours(len(names))

    legend = [Patch(fc=colour, ec=INK, lw=0.5, label=label) for label, colour in zip(names, colours, strict=True)]
    size = np.array([length, (top - bottom) * stretch])
    width, height = size * (PANEL / size).min()
    figure = sheet(max(width, 6) + 1, 2 * height + 1.75, [*legend, symbol("Contact", linestyle="-", linewidth=0.7)])
    head = figure.get_figheight() - 0.55
    upper, lower = (axes_at(figure, 0.9, head - height - row * (height + 0.65), width, height) for row in range(2))

    best = chances.max(axis=2)
    likeliest = np.ma.array(chances.argmax(axis=2), mask=best.mask)
    upper.pcolormesh(along, up, likeliest, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(names) - 0.5)
    near = thinned(project(samples, line, corridor), 4000)
    upper.scatter(near.along, near.z, 50, INK, marker="_", linewidths=3, zorder=3)
    upper.scatter(near.along, near.z, 25, colours[near.value.cat.codes], marker="_", linewidths=2, zorder=3)
    ends = " to ".join(f"({x:.0f}, {y:.0f})" for x, y in line[[0, -1]])
    set_title(upper, f"Likeliest class of {name}: {ends}\n{scale_note(stretch)}; samples within {corridor:g} m")
    shades = lower.pcolormesh(along, up, best, cmap="magma", vmin=1 / len(names), vmax=1)
    figure.colorbar(shades, axes_at(figure, 1.05 + width, head - 2 * height - 0.65, 0.12, min(height, 1.2)))
    set_title(lower, "Its probability")
    rock = Rock(observations.stratigraphy, values)
    for axes in (upper, lower):
        for index, level in enumerate(rock.levels.T):
            if (level > 0).any() and (level < 0).any():
                preserved = np.where(rock.removed(index), np.nan, level).reshape(best.shape)
                axes.contour(along, up, preserved, [0], colors=INK, linewidths=0.7)
        axes.set(xlim=(0, length), ylim=(bottom, top), ylabel="Elevation (m)")
    lower.set_xlabel("Distance along the section (m)")
    return figure
