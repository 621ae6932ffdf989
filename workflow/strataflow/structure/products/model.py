"""A trained model with its observations and surfaces: what every product is made from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyvista as pv

from strataflow.files import file_name
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations
from strataflow.structure.products.rock import Rock
from strataflow.structure.products.sampling import Sampler
from strataflow.structure.stratigraphy import ABOVE, BELOW

# Neighbours differ in lightness as well as in hue, so that they stay apart in grey and to colour-blind readers.
_PALETTE = (
    "#8fb996 #f2d479 #5b93bd #e3a06f #efe3bd #a8688c #9fd0d6 #c4574e #c5cf7c #6f6aa8 #f0b8b8 #4f8a78 "
    "#d9b13b #b7b4dc #8a6445 #cfe3c0 #3f6491 #e8833a #7a8c4a #d69ac4"
)
UNLISTED, FAULT = "#d4d4d4", "#b3151b"


def read_surfaces(folder: Path, names: Iterable[str]) -> dict[str, pv.PolyData]:
    """The triangles in NAME.vtu, for those of `names` that have any."""
    paths = {name: folder / f"{file_name(name)}.vtu" for name in names}
    grids = {name: pv.read(path) for name, path in paths.items() if path.exists()}
    return {name: grid.extract_surface(algorithm=None).triangulate() for name, grid in grids.items() if grid.n_cells}


def ground(observations: Observations, points: np.ndarray) -> np.ndarray:
    """The elevation of the model's top above each point: the terrain, within the bounds."""
    terrain, (low, high) = observations.terrain, observations.bounds
    return terrain.elevation(points).clip(low[2], high[2]) if terrain else np.full(len(points), high[2])


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


def round_number(number: float) -> float:
    """The nearest of 1, 2, 5, 10, 20 and so on."""
    choices = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(number))
    return float(f"{choices[np.abs(np.log(choices / number)).argmin()]:.1g}")


def exaggeration_for(width: float, height: float) -> float:
    """True scale, unless the view would be more than six times as wide as high."""
    return 1.0 if width <= 6 * height else round_number(width / height / 3)


@dataclass(frozen=True)
class Model:
    observations: Observations
    mesh: Mesh
    surfaces: dict[str, pv.PolyData]  # by contact
    faults: dict[str, pv.PolyData]

    @classmethod
    def load(cls, observations: Path, mesh: Path, surfaces: Path) -> "Model":
        observed = Observations.load(observations)
        contacts = read_surfaces(surfaces, (contact.name for contact in observed.stratigraphy.contacts))
        return cls(observed, Mesh.load(mesh), contacts, read_surfaces(surfaces / "faults", observed.fault_settings))

    @cached_property
    def _sampler(self) -> Sampler:
        values = {name: self.mesh.values[name] for name in ("levels", "spreads", "sides") if name in self.mesh.values}
        # A network's logits vary smoothly between nodes, where its probabilities would blur across a whole cell.
        logits = np.log(self.mesh.values["probabilities"].astype(np.float32).clip(1e-30))
        return Sampler(replace(self.mesh, values=values | {"logits": logits}))

    def rock_at(self, points: np.ndarray) -> Rock:
        """The rock at `points` (points, 3), continued above the terrain."""
        return Rock(self.observations.stratigraphy, self._sampler(points))

    def ground(self, points: np.ndarray) -> np.ndarray:
        return ground(self.observations, points)

    @cached_property
    def uncertain(self) -> bool:
        """Whether the method says how sure it is."""
        return "spreads" in self.mesh.values or bool((self.mesh.values["probabilities"].max(axis=1) < 1).any())

    @cached_property
    def colours(self) -> dict[str, str]:
        """By unit, youngest first. A contact has the colour of the unit that names it."""
        units, palette = self.observations.stratigraphy.units, _PALETTE.split()
        listed = [unit for unit in units if unit not in (ABOVE, BELOW)]
        return {unit: palette[listed.index(unit) % len(palette)] if unit in listed else UNLISTED for unit in units}
