from pathlib import Path

from strataflow.structure.graph import Graph
from strataflow.structure.mesh import Mesh


def main(mesh: Path, graph: Path, *, cotangent: bool) -> None:
    Graph.of(Mesh.load(mesh), cotangent).save(graph)
