from pathlib import Path

import pandas as pd

from strataflow.cores.bank import fill_bank, with_mirror_images
from strataflow.cores.tiles import open_pixels


def main(split: Path, pixels: Path, weights: Path, bank: Path, *, backbone: str) -> None:
    tiles, pictures = pd.read_parquet(split), open_pixels(pixels)
    flipped = (tiles.split == "train").to_numpy() & (backbone == "vgg16")
    fill_bank(bank, with_mirror_images([pictures[slot] for slot in tiles.slot], flipped), backbone, weights)
