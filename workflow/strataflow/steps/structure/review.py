from pathlib import Path
from typing import Any

import pandas as pd

from strataflow.files import write_json
from strataflow.structure.products.drawing import save
from strataflow.structure.products.kent import fit_series
from strataflow.structure.products.misfits import misfits_of, summarise, surface_distances
from strataflow.structure.products.model import Model
from strataflow.structure.products.requests import read_true_surfaces, read_withheld
from strataflow.structure.products.review import block_exaggeration, figures_of
from strataflow.structure.products.scene import scene_of
from strataflow.structure.products.settings import ReviewSettings
from strataflow.tables import write_csv


def main(
    observations: Path,
    mesh: Path,
    surfaces: Path,
    losses: Path,
    table: Path,
    figures: Path,
    scene: Path,
    metrics: Path,
    *,
    settings: ReviewSettings,
    dem: Path | None,
) -> None:
    model = Model.load(observations, mesh, surfaces)
    withheld = read_withheld(settings, model.observations, dem)
    misfits, fits = misfits_of(model, withheld), fit_series(model.observations)
    write_csv(misfits.round({"misfit": 6, "spread": 6}), table)
    found: dict[str, Any] = {"misfits": summarise(misfits), "kent": {name: fit.figures() for name, fit in fits.items()}}
    if settings.true_surfaces:
        found["true_surfaces"] = surface_distances(
            model, read_true_surfaces(settings.true_surfaces, model.observations)
        )
    write_json(metrics, found)
    write_json(scene, scene_of(model, block_exaggeration(model, settings)))
    figures.mkdir(exist_ok=True)
    for name, figure in figures_of(model, settings, misfits, fits, pd.read_parquet(losses)):
        save(figure, figures / f"{name}.png")
