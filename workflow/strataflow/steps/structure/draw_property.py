from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.structure.cutting import below
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations
from strataflow.structure.products.drawing import save
from strataflow.structure.products.kent import fit_series, fold_trend
from strataflow.structure.products.lines import default_lines
from strataflow.structure.properties.section import draw_property
from strataflow.structure.surfaces import as_grid


def main(
    observations: Path,
    samples: Path,
    trained: Path,
    volume: Path,
    section: Path,
    *,
    lines: list[list[tuple[float, float]]],
    exaggeration: float | None,
) -> None:
    observed, mesh, sampled = Observations.load(observations), Mesh.load(trained), pd.read_parquet(samples)
    if observed.terrain:
        mesh = below(mesh, mesh.points[:, 2] - observed.terrain.elevation(mesh.points))
    grid, chances = as_grid(mesh), mesh.values["classes"]
    grid.point_data.update({"class": chances.argmax(axis=1), "probabilities": chances, "height": mesh.values["height"]})
    grid.field_data["classes"] = list(sampled.value.cat.categories)
    grid.save(volume)
    line, *_ = lines or default_lines(observed, fold_trend(fit_series(observed))).values()
    save(draw_property(volume.stem, mesh, observed, sampled, np.array(line), exaggeration), section)
