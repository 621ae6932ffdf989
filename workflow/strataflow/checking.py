"""`strataflow check`: read all of a project's input as the rules would, and train and write nothing."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from strataflow.config import Config
from strataflow.cores.images import open_image
from strataflow.cores.logs.photos import list_photos
from strataflow.cores.sources import tile_sources
from strataflow.cores.splits import split_tiles
from strataflow.cores.tiling import make_tiles
from strataflow.cores.weights import backbone_of, read_weights
from strataflow.problems import gathered
from strataflow.structure.inputs.reading import read_observations
from strataflow.structure.inputs.site import Site
from strataflow.structure.products.requests import check_requests
from strataflow.structure.properties.links import broken_links
from strataflow.structure.properties.samples import read_samples

DECODERS = 4  # photos that are open at one time


def _check_model(config: Config, name: str, problems: list[str]) -> None:
    model = config.models[name]
    site = Site.of(model)
    with gathered(problems):
        check_requests(model, read_observations(model), model.dem)
    for settings in model.properties.values():
        if settings.points or (settings.intervals and model.drillholes):
            with gathered(problems):
                read_samples(settings.source, None, model.drillholes, site, spacing=1e9)


def _check_classifier(config: Config, name: str, problems: list[str]) -> None:
    classifier = config.classifiers[name]
    with gathered(problems):
        backbone = backbone_of(classifier)
        if classifier.weights:
            _check_weights(backbone, classifier.weights, problems)
    if not classifier.file and (sources := tile_sources(config, name)):
        tiles = make_tiles(sources, classifier.tile_cm, classifier.classes, Path(os.devnull))
        split_tiles(tiles, np.arange(len(tiles)), classifier.split_used)


def _check_weights(backbone: str, path: Path, problems: list[str]) -> None:
    if path.is_file():
        read_weights(backbone, path)
    else:
        problems.append(f"{path}: No such file or directory")


def _photo_problems(file: str) -> list[str]:
    problems: list[str] = []
    with gathered(problems):
        open_image(file)
    return problems


def _check_log(config: Config, name: str, problems: list[str]) -> None:
    log = config.logs[name]
    with gathered(problems):
        if log.weights:
            _check_weights("dinov2", log.weights, problems)
    files = [photo.file for photo in list_photos(log.photo_settings)]
    with ThreadPoolExecutor(DECODERS) as pool:
        for found in tqdm(pool.map(_photo_problems, files), "Opening photos", len(files), unit="photo", disable=None):
            problems += found


_CHECKS: dict[str, Callable[[Config, str, list[str]], None]] = {
    "models": _check_model,
    "classifiers": _check_classifier,
    "logs": _check_log,
}


def project_problems(config: Config) -> list[str]:
    """Every problem, one a line, each after the name of the model, classifier or log that it belongs to."""
    lines = broken_links(config)
    for section, check in _CHECKS.items():
        for name in getattr(config, section):
            problems: list[str] = []
            with gathered(problems):
                check(config, name, problems)
            lines += [f"{section}.{name}: {problem}" for problem in dict.fromkeys(problems)]
    return lines
