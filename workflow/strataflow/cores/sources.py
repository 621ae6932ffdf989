"""Where a classifier's labelled tiles come from."""

from strataflow.config import Config
from strataflow.cores.logs.listing import label_files
from strataflow.cores.settings import TileSource


def tile_sources(config: Config, name: str) -> list[TileSource]:
    """The sources that train classifier `name`. Where two label the same tile, the later one wins.

    A table of tiles has path, label [, well, split, x0, y0, x1, y1, turns]. With no source, nothing is trained.
    The labels that people saved from the review pages of its logs come last.
    """
    classifier = config.classifiers[name]
    folders = [log.labels_folder(key) for key, log in config.logs.items() if log.classifier == name]
    reviewed = [] if classifier.file else [file for folder in dict.fromkeys(folders) for file in label_files(folder)]
    return [*classifier.tiles, *(TileSource(path=file) for file in reviewed)]
