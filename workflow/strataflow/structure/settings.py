"""The `models` section of the config."""

from typing import Any, Literal

from pydantic import Field, NonNegativeInt

from strataflow.settings import Name, Settings
from strataflow.structure.gnn.settings import NetworkSettings
from strataflow.structure.inputs.settings import InputSettings
from strataflow.structure.kernels.settings import KernelSettings
from strataflow.structure.products.settings import ProductSettings
from strataflow.structure.properties.settings import PropertySettings

MOST_TETRAHEDRA = 20_000_000


class MeshSettings(Settings):
    tetrahedra: int = Field(240_000, ge=500, le=MOST_TETRAHEDRA)
    refine_at_dips: bool = True


class ModelSettings(InputSettings, ProductSettings):
    recipe: Literal["default", "paper"] = "default"
    method: Literal["kernels", "gnn"] = "kernels"
    seed: NonNegativeInt = 0
    mesh: MeshSettings = MeshSettings()
    kernels: KernelSettings = KernelSettings()
    gnn: NetworkSettings = NetworkSettings()
    folds: int = Field(5, ge=2, le=100)
    cross_validate: bool = False  # in every run, and not only for the target of that name
    properties: dict[Name, PropertySettings] = {}

    recipes = {"paper": {"method": "gnn", "mesh": {"refine_at_dips": False}}}

    def training(self) -> dict[str, Any]:
        """What the chosen method needs. The kernels draw on no seed."""
        return {"gnn": self.gnn, "seed": self.seed} if self.method == "gnn" else {"kernels": self.kernels}
