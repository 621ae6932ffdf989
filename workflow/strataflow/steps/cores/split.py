from pathlib import Path

import pandas as pd

from strataflow.cores.settings import SplitSettings
from strataflow.cores.splits import duplicates, split_tiles
from strataflow.cores.tiles import open_pixels


def main(table: Path, pixels: Path, split: Path, *, settings: SplitSettings) -> None:
    tiles, pictures = pd.read_parquet(table), open_pixels(pixels)
    split_tiles(tiles, duplicates([pictures[slot] for slot in tiles.slot]), settings).to_parquet(split)
