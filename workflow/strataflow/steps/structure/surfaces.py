from pathlib import Path

from strataflow.files import write_json
from strataflow.structure.measuring import geology, throws
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations
from strataflow.structure.surfaces import as_grid, contact_surfaces, fault_surfaces, save_surfaces
from strataflow.structure.volume import underground, write_volume
from strataflow.tables import write_csv


def main(observations: Path, model: Path, surfaces: Path, volume: Path, metrics: Path) -> None:
    observed, whole = Observations.load(observations), Mesh.load(model)
    order = observed.stratigraphy
    mesh = underground(whole, observed.terrain, order)
    contacts = contact_surfaces(as_grid(mesh), mesh.values["levels"], order, mesh.values.get("spreads"))
    save_surfaces(contacts, surfaces)
    offsets = throws(whole, observed)
    if observed.fault_settings:
        save_surfaces(fault_surfaces(whole, observed), surfaces / "faults")
        write_csv(offsets, surfaces / "faults/throws.csv")
    write_volume(mesh, order, volume)
    write_json(metrics, geology(mesh, contacts, order, offsets))
