"""What each ingredient of the default recipe adds: the error without it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from strataflow.benchmarks.cases import read_case, score, write_cases
from strataflow.benchmarks.settings import CaseSettings
from strataflow.structure.constraints import Constraints
from strataflow.structure.graph import Graph
from strataflow.structure.kernels.settings import KernelSettings
from strataflow.structure.kernels.training import train
from strataflow.structure.meshing import build_mesh
from strataflow.structure.settings import MeshSettings
from strataflow.structure.surfaces import as_grid, contact_surfaces

VARIANTS: dict[str, dict[str, Any]] = {
    "all": {},
    "no learning": {"steps": 0},
    "not in metres": {"in_metres": False},
    "one scale": {"scales": 1},
    "no relief": {"relief": False},
    "one member": {"members": 1},
    "not robust": {"robust": False},
}


def compare_ingredients(settings: CaseSettings) -> list[dict[str, Any]]:
    """One row a case, with the mean error of each variant."""
    rows = []
    with TemporaryDirectory() as scratch:
        for name, folder in write_cases(settings, Path(scratch)):
            observations, withheld = read_case(folder)
            mesh = build_mesh(observations, MeshSettings())
            graph, row = Graph.of(mesh), dict[str, Any](case=name)
            constraints = Constraints.of(observations, graph)
            for variant, changes in VARIANTS.items():
                levels = train(observations, mesh, graph, constraints, KernelSettings(**changes)).values["levels"]
                surfaces = contact_surfaces(as_grid(mesh), levels, observations.stratigraphy)
                row[variant] = score(withheld, surfaces, observations)["error_m"]
            rows.append(row)
    return rows
