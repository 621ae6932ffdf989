from pathlib import Path

from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import Observations
from strataflow.structure.settings import MeshSettings


def main(observations: Path, mesh: Path, *, settings: MeshSettings) -> None:
    observed = Observations.load(observations)
    built = build_mesh(observed, settings)
    if observed.fault_settings:
        from strataflow.structure.faults import cut_by_faults  # it imports torch, which takes seconds

        built = cut_by_faults(built, observed)
    built.save(mesh)
