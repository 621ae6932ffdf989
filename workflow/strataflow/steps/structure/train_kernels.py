from dataclasses import replace
from pathlib import Path

from strataflow.arrays import save_arrays
from strataflow.device import training_device
from strataflow.files import write_json
from strataflow.structure.constraints import Constraints
from strataflow.structure.graph import Graph
from strataflow.structure.kernels.reporting import final_losses, loss_curves
from strataflow.structure.kernels.settings import KernelSettings
from strataflow.structure.kernels.training import train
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
    kernels: KernelSettings,
) -> None:
    observed, built, linked = Observations.load(observations), Mesh.load(mesh), Graph.load(graph)
    constraints = Constraints.of(observed, linked)
    trained = train(observed, built, linked, constraints, kernels)
    replace(built, values=built.values | trained.values).save(model)
    save_arrays(network, trained.parameters, {"method": "kernels", "settings": kernels.model_dump()})
    loss_curves(trained.history).to_parquet(losses)
    final = final_losses(trained.values, linked, constraints, observed.bounds)
    write_json(metrics, {"losses": final, "epochs": len(trained.history), "device": training_device().type})
