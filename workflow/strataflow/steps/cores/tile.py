from pathlib import Path

from strataflow.cores.settings import TileSource
from strataflow.cores.tiling import make_tiles


def main(
    table: Path, pixels: Path, *, tiles: list[TileSource], tile_cm: float, classes: str | list[str] | None
) -> None:
    make_tiles(tiles, tile_cm, classes, pixels).to_parquet(table)
