from dataclasses import replace
from pathlib import Path

from strataflow.arrays import save_arrays
from strataflow.digests import SourceDigests, code_digest, digest_of
from strataflow.files import write_json
from strataflow.structure.constraints import Constraints
from strataflow.structure.gnn.checkpoints import Checkpoint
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
    inputs = SourceDigests(network.with_name("digests.json")).of([observations, graph])
    job = digest_of([*inputs, gnn.model_dump_json(), str(seed), code_digest(__name__)])
    checkpoint = Checkpoint(network.with_name("checkpoint.safetensors"), job)
    nodes = Graph.load(graph)
    trained = train_networks(Constraints.of(Observations.load(observations), nodes), nodes, gnn, seed, checkpoint)
    volume = Mesh.load(mesh)
    replace(volume, values=volume.values | trained.values).save(model)
    save_arrays(network, trained.weights, {"method": "gnn", "settings": gnn.model_dump(), "seed": seed})
    trained.losses.to_parquet(losses)
    write_json(metrics, trained.metrics)
    checkpoint.path.unlink(missing_ok=True)
