from pathlib import Path

from strataflow.checkpoints import checkpoint_for
from strataflow.structure.constraints import Constraints
from strataflow.structure.gnn.settings import NetworkSettings
from strataflow.structure.graph import Graph
from strataflow.structure.kernels.settings import KernelSettings
from strataflow.structure.kernels.training import train
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations
from strataflow.structure.surfaces import as_grid, contact_surfaces
from strataflow.structure.validation import errors, split


def main(
    observations: Path,
    mesh: Path,
    graph: Path,
    table: Path,
    *,
    fold: int,
    folds: int,
    kernels: KernelSettings | None = None,
    gnn: NetworkSettings | None = None,
    seed: int = 0,
) -> None:
    kept, withheld = split(Observations.load(observations), fold, folds)
    built, linked = Mesh.load(mesh), Graph.load(graph)
    constraints = Constraints.of(kept, linked)
    if gnn:
        from strataflow.structure.gnn.model import train_networks  # torch-geometric takes seconds to import

        with checkpoint_for(table, __name__, [observations, graph], gnn, seed, folds) as checkpoint:
            values = train_networks(constraints, linked, gnn, seed, checkpoint).values
    else:
        values = train(kept, built, linked, constraints, kernels or KernelSettings()).values
    surfaces = contact_surfaces(as_grid(built), values["levels"], kept.stratigraphy, values.get("spreads"))
    errors(withheld, surfaces, kept).assign(fold=fold + 1).to_parquet(table)
