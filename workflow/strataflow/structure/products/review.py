"""The figures that every model gets."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from strataflow.files import file_name
from strataflow.structure.products.charts import loss_curves, misfit_histograms, stereonets
from strataflow.structure.products.kent import Kent, fold_trend
from strataflow.structure.products.lines import default_lines
from strataflow.structure.products.maps import draw_map
from strataflow.structure.products.model import Model, exaggeration_for
from strataflow.structure.products.picture import draw_picture
from strataflow.structure.products.sections import draw_section
from strataflow.structure.products.settings import ReviewSettings


def block_exaggeration(model: Model, settings: ReviewSettings) -> float:
    extent = np.ptp(model.observations.bounds, axis=0)
    return settings.exaggeration or exaggeration_for(extent[:2].max(), extent[2])


def figures_of(
    model: Model, settings: ReviewSettings, misfits: pd.DataFrame, fits: dict[str, Kent], losses: pd.DataFrame
) -> Iterator[tuple[str, Figure]]:
    """Each figure that the model has the data for, with the stem of its file."""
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
