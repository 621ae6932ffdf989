"""The model on a regular grid of blocks, each with the rock at its centre."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import tqdm

from strataflow.errors import InputError
from strataflow.structure.observations import XYZ
from strataflow.structure.products.model import Model, exaggeration_for, round_number

MOST_BLOCKS = 10_000_000
USUAL_BLOCKS = 300_000
BATCH = 200_000  # blocks sampled at once, which bounds the memory
AIR, AIR_NAME = -2, "(air)"  # -1 is rock above or below the listed units, as in model.vtu


@dataclass(frozen=True)
class Grid:
    origin: np.ndarray  # the lowest corner of the first block
    size: np.ndarray  # metres along x, y and z
    shape: tuple[int, ...]

    @classmethod
    def over(cls, bounds: np.ndarray, block_size: tuple[float, float, float] | None = None) -> "Grid":
        """From the bounds' lowest corner, with every block whose centre lies within them."""
        extent = np.ptp(bounds, axis=0)
        stretch = np.array([1, 1, exaggeration_for(extent[:2].max(), extent[2])])
        usual = [round_number(side) for side in np.cbrt((extent * stretch).prod() / USUAL_BLOCKS) / stretch]
        size = np.array(block_size or usual)
        counts = np.floor(extent / size + 0.5)
        if counts.prod() > MOST_BLOCKS:
            raise InputError(
                f"block_size: {size.tolist()} makes {counts.prod():,.0f} blocks, and the limit is {MOST_BLOCKS:,}."
            )
        if not counts.all():
            raise InputError(f"block_size: {size.tolist()} is too large for bounds that span {extent.tolist()}.")
        return cls(bounds[0], size, tuple(map(int, counts)))

    def centres(self) -> np.ndarray:
        """(blocks, 3): x changes fastest, then y, then z."""
        return self.origin + (np.indices(self.shape[::-1], np.int32)[::-1].reshape(3, -1).T + 0.5) * self.size


def _rock_in(model: Model, centres: np.ndarray) -> pd.DataFrame:
    rock, order = model.rock_at(centres), model.observations.stratigraphy
    air = centres[:, 2] > model.ground(centres)
    names = pd.Categorical.from_codes(np.where(air, len(order.units), rock.units), [*order.units, AIR_NAME])
    table = pd.DataFrame({"unit": np.where(air, AIR, order.user_index(rock.units)).astype(np.int16), "name": names})
    if not model.uncertain:
        return table
    figures = np.where(air[:, None], np.nan, np.column_stack([rock.entropy, rock.probabilities])).round(4)
    return table.join(pd.DataFrame(figures.astype(np.float32), columns=["entropy", *(f"p_{u}" for u in order.units)]))


def block_model(model: Model, grid: Grid) -> pd.DataFrame:
    """One row a block: its centre and size, `unit`, its `name`, and entropy and probabilities where they are known."""
    centres = grid.centres()
    starts = tqdm(range(0, len(centres), BATCH), "Blocks", delay=3, leave=False)
    rock = pd.concat([_rock_in(model, centres[start : start + BATCH]) for start in starts], ignore_index=True)
    places = pd.DataFrame(centres, columns=XYZ).assign(**dict(zip(("dx", "dy", "dz"), grid.size, strict=True)))
    return places.join(rock)
