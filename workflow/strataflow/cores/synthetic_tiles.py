"""A labelled set of synthetic tiles, for the example, the benchmark and the tests."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from strataflow.cores.bioturbation import class_of_grade, grade_of_percent
from strataflow.cores.synthetic import burrowed_core
from strataflow.cores.tiles import TILE_PX
from strataflow.tables import write_csv

_DISTURBED = ((0, 0), (0.04, 0.25), (0.35, 0.95))  # one range for each of the paper's three classes


def labelled_tiles(wells: int, per_class: int, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """A table of label, well and percent disturbed, and the tiles (n, 224, 224, 3). Each well has its own colour."""
    rng = np.random.default_rng(seed)
    rows, tiles = [], []
    for well in range(1, wells + 1):
        red, green, blue = rng.uniform(0.8, 1.1) * rng.uniform(0.92, 1.08, 3)
        for low, high in _DISTURBED * per_class:
            tile, burrowed = burrowed_core(rng, TILE_PX, TILE_PX, rng.uniform(low, high), (red, green, blue))
            percent = round(100 * float(burrowed.mean()), 1)
            label = class_of_grade(int(grade_of_percent(percent)), "three_class")
            rows.append({"label": label, "well": f"Synthetic-{well}", "percent": percent})
            tiles.append(tile)
    return pd.DataFrame(rows), np.stack(tiles)


def write_labelled_tiles(folder: Path, wells: int = 5, per_class: int = 3, seed: int = 0) -> None:
    """Write `tiles.csv` and `tiles/` in `folder`. The defaults give the example's."""
    table, tiles = labelled_tiles(wells, per_class, seed)
    table.insert(0, "path", [f"tiles/synthetic_{number:02}.jpg" for number in range(len(table))])
    (folder / "tiles").mkdir(parents=True, exist_ok=True)
    for path, tile in zip(table.path, tiles, strict=True):
        Image.fromarray(tile).save(folder / path, quality=70)
    write_csv(table, folder / "tiles.csv")
