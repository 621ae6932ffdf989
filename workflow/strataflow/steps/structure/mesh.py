from pathlib import Path

from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import Observations
from strataflow.structure.settings import MeshSettings


def main(observations: Path, mesh: Path, *, settings: MeshSettings) -> None:
    build_mesh(Observations.load(observations), settings).save(mesh)
