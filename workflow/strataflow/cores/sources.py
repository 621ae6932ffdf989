"""Where a classifier's labelled tiles come from."""

from strataflow.config import Config
from strataflow.cores.settings import TileSource


def tile_sources(config: Config, name: str) -> list[TileSource]:
    """The sources that train classifier `name`. Where two label the same tile, the later one wins.

    A table of tiles has path, label [, well, split, x0, y0, x1, y1, turns]. With no source, nothing is trained.
    """
    return list(config.classifiers[name].tiles)
