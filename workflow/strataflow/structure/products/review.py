"""Everything that a model gets without being asked: its misfits and its figures."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyvista as pv
from matplotlib.figure import Figure

from strataflow.errors import InputError, suggest
from strataflow.files import file_name, visible_files
from strataflow.structure.observations import Observations
from strataflow.structure.products.charts import loss_curves, misfit_histograms, stereonets
from strataflow.structure.products.kent import Kent, fold_trend
from strataflow.structure.products.maps import draw_map
from strataflow.structure.products.model import Model, exaggeration_for, read_surfaces
from strataflow.structure.products.picture import draw_picture
from strataflow.structure.products.sections import default_lines, draw_section, points_along
from strataflow.structure.products.settings import ReviewSettings


def read_true_surfaces(folder: Path, observations: Observations) -> dict[str, pv.PolyData]:
    names = {f"{file_name(contact.name)}.vtu": contact.name for contact in observations.stratigraphy.contacts}
    files = [path for path in visible_files(folder) if path.suffix == ".vtu" and path.parent == folder]
    if strangers := [path for path in files if path.name not in names]:
        raise InputError(*(f"{path}: no contact has this name.{suggest(path.name, names)}" for path in strangers))
    if not files:
        raise InputError(f"{folder}: true_surfaces must be a folder of files named UNIT.vtu")
    surfaces = read_surfaces(folder, names.values())
    if empty := [path for path in files if names[path.name] not in surfaces]:
        raise InputError(*(f"{path}: holds no triangles that can be read" for path in empty))
    return surfaces


def check_sections(settings: ReviewSettings, bounds: np.ndarray) -> None:
    low, high = bounds[:, :2]
    for name, line in settings.sections.items():
        places = points_along(np.array(line))[1]
        if not ((low <= places) & (places <= high)).all(axis=1).any():
            raise InputError(
                f"sections.{name}: the line misses the model, which spans {low.tolist()} to {high.tolist()}"
            )


def block_exaggeration(model: Model, settings: ReviewSettings) -> float:
    extent = np.ptp(model.observations.bounds, axis=0)
    return settings.exaggeration or exaggeration_for(extent[:2].max(), extent[2])


def figures_of(
    model: Model, settings: ReviewSettings, misfits: pd.DataFrame, fits: dict[str, Kent], losses: pd.DataFrame
) -> Iterator[tuple[str, Figure]]:
    """Each figure that the model has the data for, with the stem of its file."""
    check_sections(settings, model.observations.bounds)
    trend = fold_trend(fits)
    lines = {name: np.array(line) for name, line in settings.sections.items()}
    lines = lines or default_lines(model.observations, trend)
    yield "model", draw_picture(model, block_exaggeration(model, settings), trend)
    for name, line in lines.items():
        section = draw_section(model, name, line, settings.exaggeration, settings.section_corridor)
        yield f"section_{file_name(name)}", section
    yield "map", draw_map(model, lines)
    if histograms := misfit_histograms(misfits):
        yield "misfits", histograms
    if fits:
        yield "stereonet", stereonets(fits)
    if len(losses) and len(losses.columns) > 1:
        yield "losses", loss_curves(losses)
