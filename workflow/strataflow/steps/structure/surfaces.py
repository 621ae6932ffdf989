from pathlib import Path

import meshio

from strataflow.files import file_name, write_json
from strataflow.structure.cutting import below
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations
from strataflow.structure.surfaces import as_grid, contact_surfaces


def main(observations: Path, model: Path, surfaces: Path, volume: Path, metrics: Path) -> None:
    observed, mesh = Observations.load(observations), Mesh.load(model)
    order = observed.stratigraphy
    if observed.terrain:
        mesh = below(mesh, mesh.points[:, 2] - observed.terrain.elevation(mesh.points))
    surfaces.mkdir(exist_ok=True)
    for name, surface in contact_surfaces(
        as_grid(mesh), mesh.values["levels"], order, mesh.values.get("spreads")
    ).items():
        surface.cast_to_unstructured_grid().save(surfaces / f"{file_name(name)}.vtu")
    data = {"unit": order.user_index(mesh.values["unit"]), "probabilities": mesh.values["probabilities"]}
    meshio.Mesh(mesh.points, {"tetra": mesh.tetrahedra}, data).write(volume, compression=None)
    write_json(metrics, {})
