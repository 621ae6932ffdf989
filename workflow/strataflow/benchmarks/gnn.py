"""An epoch on the rows that the loss can see, against message passing on the whole graph. Both run on the CPU."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from strataflow.device import seed_everything
from strataflow.structure.constraints import Constraints
from strataflow.structure.gnn.blocks import receptive_field, whole_graph
from strataflow.structure.gnn.objective import Networks, Objective, Reach
from strataflow.structure.gnn.settings import NetworkSettings
from strataflow.structure.gnn.training import descend, new_optimiser
from strataflow.structure.graph import Graph
from strataflow.structure.inputs.reading import read_observations
from strataflow.structure.meshing import build_mesh
from strataflow.structure.settings import ModelSettings
from strataflow.structure.synthetic import write_case


def _epoch(constraints: Constraints, graph: Graph, settings: NetworkSettings, reach: Reach, epochs: int) -> list[float]:
    """The median seconds and CPU seconds of an epoch, after one to warm up, and the process's peak memory in MB."""
    seed_everything(0)
    networks = Networks(constraints, graph, settings)
    objective, optimiser = Objective(networks, constraints, graph, settings, reach), new_optimiser(networks, settings)
    clocks = []
    for _ in range(epochs + 1):
        descend(objective(), optimiser)
        clocks.append([time.perf_counter(), time.process_time()])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [*np.median(np.diff(clocks, axis=0), axis=0).tolist(), peak]


def _alone(*arguments: Any) -> list[float]:
    """In a process of its own, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("fork")) as process:
        return process.submit(_epoch, *arguments).result()


def compare_epochs(tetrahedra: int) -> list[dict[str, Any]]:
    """One row for each kind of network, on the synthetic fold."""
    with TemporaryDirectory() as folder, chdir(folder):
        case = write_case(Path(), "fold") | {"recipe": "paper", "mesh": {"tetrahedra": tetrahedra}}
        settings = ModelSettings.model_validate(case)
        observations = read_observations(settings)
    mesh = build_mesh(observations, settings.mesh)
    graph = Graph.of(mesh, cotangent=True)
    coupled = Constraints.of(observations, graph)
    scalar = replace(coupled, units=coupled.units[:0])
    cases = {
        "scalar network": (scalar, graph, NetworkSettings()),
        "coupled networks": (coupled, graph, NetworkSettings()),
        "Gaussian mixture": (scalar, graph, NetworkSettings(convolution="mixture")),
    }
    rows = []
    for name, arguments in cases.items():
        plain, fast = _alone(*arguments, whole_graph, 3), _alone(*arguments, receptive_field, 40)
        rows.append(
            {
                "case": f"GNN epoch, {name}",
                "tetrahedra": len(mesh.tetrahedra),
                "plain_seconds": plain[0],
                "fast_seconds": fast[0],
                "ratio": plain[0] / fast[0],
                "cpu_ratio": plain[1] / fast[1],
                "plain_peak_mb": round(plain[2]),
                "fast_peak_mb": round(fast[2]),
            }
        )
    return rows
