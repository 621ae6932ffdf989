"""model.vtu: the tetrahedra, with what the model says at each node."""

from pathlib import Path

import meshio
import numpy as np

from strataflow.files import file_name
from strataflow.structure.cutting import below
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Terrain
from strataflow.structure.stratigraphy import Stratigraphy


def entropy_of(probabilities: np.ndarray) -> np.ndarray:
    """In bits, for each row."""
    return -(probabilities * np.log2(probabilities.clip(1e-30, 1))).sum(axis=1)


def underground(mesh: Mesh, terrain: Terrain | None, order: Stratigraphy) -> Mesh:
    if terrain is None:
        return mesh
    mesh = below(mesh, mesh.points[:, 2] - terrain.elevation(mesh.points))
    mesh.values["unit"] = order.unit_at(mesh.values["levels"])
    return mesh


def write_volume(mesh: Mesh, order: Stratigraphy, path: Path) -> None:
    values = mesh.values
    data = {"unit": order.user_index(values["unit"]), "entropy": entropy_of(values["probabilities"])}
    names = {
        "fields": ("field", range(1, order.series_count + 1)),
        "probabilities": ("probability", order.units),
        "levels": ("level", [contact.name for contact in order.contacts]),
    }
    for key, (prefix, labels) in names.items():
        if key in values:
            for label, column in zip(labels, values[key].T, strict=True):
                # meshio writes names into its XML unescaped.
                data[f"{prefix} {file_name(str(label)).replace('&', '%26')}"] = column.astype(np.float32)
    meshio.write(path, meshio.Mesh(mesh.points, {"tetra": mesh.tetrahedra.astype(np.int32)}, data), compression=None)
