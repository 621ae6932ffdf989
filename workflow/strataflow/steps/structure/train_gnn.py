from dataclasses import replace
from pathlib import Path

from strataflow.arrays import save_arrays
from strataflow.checkpoints import checkpoint_for
from strataflow.files import write_json
from strataflow.structure.constraints import Constraints
from strataflow.structure.gnn.model import train_networks
from strataflow.structure.gnn.settings import NetworkSettings
from strataflow.structure.graph import Graph
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations


def main(
    observations: Path,
    mesh: Path,
    graph: Path,
    model: Path,
    network: Path,
    losses: Path,
    metrics: Path,
    *,
    gnn: NetworkSettings,
    seed: int,
) -> None:
    volume, nodes = Mesh.load(mesh), Graph.load(graph)
    with checkpoint_for(network, __name__, [observations, graph], gnn, seed) as checkpoint:
        trained = train_networks(Constraints.of(Observations.load(observations), nodes), nodes, gnn, seed, checkpoint)
        replace(volume, values=volume.values | trained.values).save(model)
        save_arrays(network, trained.weights, {"method": "gnn", "settings": gnn.model_dump(), "seed": seed})
        trained.losses.to_parquet(losses)
        write_json(metrics, trained.metrics)
