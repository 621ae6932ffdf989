from dataclasses import replace
from pathlib import Path

import pandas as pd

from strataflow.checkpoints import checkpoint_for
from strataflow.files import write_json
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations
from strataflow.structure.properties.layering import layered_mesh
from strataflow.structure.properties.model import model_property
from strataflow.structure.properties.settings import PropertyNetwork


def main(
    observations: Path,
    model: Path,
    samples: Path,
    volume: Path,
    metrics: Path,
    *,
    settings: PropertyNetwork,
    tetrahedra: int,
    check: float,
    seed: int,
) -> None:
    mesh = layered_mesh(Mesh.load(model), Observations.load(observations), tetrahedra)
    job = __name__, [observations, model, samples], settings, tetrahedra, check, seed
    with checkpoint_for(volume, *job) as whole, checkpoint_for(metrics, *job) as trial:
        chances, figures = model_property(mesh, pd.read_parquet(samples), settings, check, seed, (whole, trial))
    replace(mesh, values=mesh.values | {"classes": chances}).save(volume)
    write_json(metrics, {f"property {metrics.stem}": figures})
