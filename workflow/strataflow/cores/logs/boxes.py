"""From photos to boxes with depths, well by well."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from tqdm import tqdm

from strataflow.cores.logs.depths import place_well
from strataflow.cores.logs.pictures import overlay
from strataflow.cores.logs.records import Box, Photo
from strataflow.cores.logs.settings import BoxSettings
from strataflow.cores.logs.survey import cached_survey
from strataflow.cores.weights import weights_digest
from strataflow.digests import SourceDigests
from strataflow.errors import InputError
from strataflow.layout import DIGESTS

logger = logging.getLogger(__name__)

_MOST_TRIED = 5


def batch_of(photos: Sequence[Photo], number: int, count: int) -> list[Photo]:
    """One of `count` shares of the photos, as even as whole wells allow."""
    shares: list[list[Photo]] = [[] for _ in range(count)]
    wells = [list(well) for _, well in groupby(photos, lambda photo: photo.well)]
    for well in sorted(wells, key=len, reverse=True):
        min(shares, key=len).extend(well)
    return shares[number]


def _misfit(box: Box, cause: str) -> str:
    return (
        f"{box.photo.origin}: the depths do not fit the photo: {cause}. Check them, their unit and `layout`. "
        f"The lanes that were found are drawn in {overlay(box)}"
    )


def extreme_misfits(photos: Sequence[Photo], settings: BoxSettings, weights: Path) -> list[str]:
    """A quick check of depths: it tries the photos that claim the most core, and the least, until one of each fits."""
    digest, problems = weights_digest("dinov2", weights), []
    by_span = sorted(photos, key=lambda photo: photo.base - photo.top)
    for from_one_end in (by_span[::-1], by_span):
        for given in from_one_end[:_MOST_TRIED]:
            photo = replace(given, digest=SourceDigests(DIGESTS).of([given.file])[0])
            (box,), misfits = place_well([photo], [cached_survey(photo, settings.layout, weights, digest)], settings)
            if not misfits:
                break
            problems.append(_misfit(box, misfits[0]))
    return problems


def read_boxes(photos: Sequence[Photo], settings: BoxSettings, weights: Path) -> list[Box]:
    """`photos` are listed well by well, and `weights` are DINOv2's. Every problem is raised at once."""
    digest = weights_digest("dinov2", weights)
    surveys = {}
    problems: list[str] = []
    for photo in tqdm(photos, "Finding lanes", unit="photo", disable=None):
        try:
            surveys[photo] = cached_survey(photo, settings.layout, weights, digest)
        except InputError as error:
            problems += error.args
    boxes = []
    for _, group in groupby(surveys, lambda photo: photo.well):
        well = list(group)
        placed, misfits = place_well(well, [surveys[photo] for photo in well], settings)
        boxes += placed
        problems += [_misfit(placed[number], cause) for number, cause in misfits.items()]
    if problems:
        raise InputError(*problems)
    for box in boxes:
        for doubt in box.doubts:
            logger.warning("%s: %s.", box.photo.file, doubt)
    return boxes
