"""`strataflow check`: read all of a project's input as the rules would, and train nothing."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from strataflow.config import Config, parse_config, parse_settings, read_sections
from strataflow.cores.images import open_image
from strataflow.cores.logs.boxes import extreme_misfits
from strataflow.cores.logs.photos import list_photos
from strataflow.cores.logs.settings import BoxSettings, LogSettings, PhotoSettings
from strataflow.cores.settings import ClassifierSettings
from strataflow.cores.sources import lane_weights, tile_sources
from strataflow.cores.splits import split_tiles
from strataflow.cores.tiling import make_tiles
from strataflow.cores.weights import backbone_of, hub_weights, read_weights
from strataflow.errors import InputError, gathered
from strataflow.settings import Settings
from strataflow.structure.inputs.reading import read_observations
from strataflow.structure.inputs.site import Site
from strataflow.structure.products.requests import check_requests
from strataflow.structure.properties.links import broken_links
from strataflow.structure.properties.samples import read_samples
from strataflow.structure.settings import ModelSettings

DECODERS = 4  # photos that are open at one time


def _check_model(config: Config, name: str, problems: list[str]) -> None:
    model = config.models[name]
    site = Site.of(model)
    with gathered(problems):
        check_requests(model, read_observations(model), model.dem)
    for settings in model.properties.values():
        if settings.points or (settings.intervals and model.drillholes):
            with gathered(problems):
                read_samples(settings, None, model.drillholes, site, spacing=1e9)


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
    photos = list_photos(log.part(PhotoSettings))
    files = [photo.file for photo in photos]
    with ThreadPoolExecutor(DECODERS) as pool:
        for found in tqdm(pool.map(_photo_problems, files), "Opening photos", len(files), unit="photo", disable=None):
            problems += found
    if not problems:
        problems += extreme_misfits(photos, log.part(BoxSettings), lane_weights(config, name) or hub_weights("dinov2"))


_CHECKS: dict[str, Callable[[Config, str, list[str]], None]] = {
    "models": _check_model,
    "classifiers": _check_classifier,
    "logs": _check_log,
}


def _sound_entries(sections: dict[str, Any]) -> Config:
    """The models, classifiers and logs that have no mistake in their own settings."""
    kinds: dict[str, type[Settings]] = {"models": ModelSettings, "classifiers": ClassifierSettings, "logs": LogSettings}
    sound: dict[str, Any] = {section: {} for section in kinds}
    for section, kind in kinds.items():
        for name, entry in sections[section].items() if isinstance(sections.get(section), dict) else ():
            with suppress(InputError):
                sound[section][name] = parse_settings(kind, entry, section)
    return Config.model_construct(**sound)


def project_problems() -> list[str]:
    """Every problem, one a line, each after the name of the model, classifier or log that it belongs to."""
    sections = read_sections()
    try:
        config = parse_config(sections)
        lines = broken_links(config)
    except InputError as error:
        config, lines = _sound_entries(sections), list(error.args)
    for section, check in _CHECKS.items():
        for name in getattr(config, section):
            problems: list[str] = []
            with gathered(problems):
                check(config, name, problems)
            lines += [f"{section}.{name}: {problem}" for problem in dict.fromkeys(problems)]
    return lines
