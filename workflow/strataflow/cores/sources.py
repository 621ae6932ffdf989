"""What classifiers and logs take from one another's sections of the config."""

from pathlib import Path

from strataflow.config import Config
from strataflow.cores.logs.listing import label_files
from strataflow.cores.settings import TileSource
from strataflow.cores.weights import backbone_of


def tile_sources(config: Config, name: str) -> list[TileSource]:
    """The sources that train classifier `name`. Where two label the same tile, the later one wins.

    A table of tiles has path, label [, well, split, x0, y0, x1, y1, turns]. With no source, nothing is trained.
    The labels that people saved from the review pages of its logs come last.
    """
    classifier = config.classifiers[name]
    folders = [log.labels_folder(key) for key, log in config.logs.items() if log.classifier == name]
    reviewed = [] if classifier.file else [file for folder in dict.fromkeys(folders) for file in label_files(folder)]
    return [*classifier.tiles, *(TileSource(path=file) for file in reviewed)]


def lane_weights(config: Config, name: str) -> Path | None:
    """The local file of DINOv2's weights for log `name`, if it or its classifier gives one."""
    log = config.logs[name]
    classifier = config.classifiers.get(log.classifier or "")
    shared = classifier.weights if classifier and classifier.weights and backbone_of(classifier) == "dinov2" else None
    return log.weights or shared
