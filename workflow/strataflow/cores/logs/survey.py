"""Find a photo's lanes and the rock in them."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from pydantic import TypeAdapter

from strataflow.cores.images import open_image
from strataflow.cores.logs.cache import cached
from strataflow.cores.logs.frames import in_photo, is_strip, orientation, turned, turned_size
from strataflow.cores.logs.records import Photo, Survey
from strataflow.errors import InputError

if TYPE_CHECKING:
    from strataflow.cores.logs.rock_map import PatchNetwork

_SURVEY = TypeAdapter(Survey)
_LONGEST = 2000  # times a photo's width: 100 m of core


@cache
def _network(weights: Path) -> "PatchNetwork":
    from strataflow.cores.logs.rock_map import PatchNetwork

    return PatchNetwork(weights)


def _given_lanes(photo: Photo, size: tuple[int, int], turns: int) -> np.ndarray:
    """The user's rectangles in the upright view, from left to right."""
    if (np.array(photo.lanes)[:, 2:] > np.add(size, 1)).any():
        raise InputError(f"{photo.file}: a rectangle in `lanes` is outside the photo's {size[0]} x {size[1]} pixels")
    lanes = turned(photo.lanes, size, turns)
    if (lanes[:, 2] - lanes[:, 0] > lanes[:, 3] - lanes[:, 1]).all():
        raise InputError(f"{photo.file}: the rectangles in `lanes` lie across the way that `layout` says lanes run")
    return lanes[np.argsort(lanes[:, 0], kind="stable")]


def survey_photo(photo: Photo, layout: str, weights: Path) -> Survey:
    """`weights` are DINOv2's."""
    # Imported here, so that a job whose photos are all in the cache does without torch.
    from strataflow.cores.logs.lanes import find_lanes, pieces_in
    from strataflow.cores.logs.rock_map import map_rock, sketch_size

    image = open_image(photo.file)
    size = image.size
    if max(size) > _LONGEST * min(size):
        raise InputError(f"{photo.file}: more than {_LONGEST:,} times as long as it is wide, which is the limit")
    turns, rightwards = orientation(layout, size)
    small = sketch_size(*turned_size(size, turns))
    image = image.resize(turned_size(small, turns), Image.Resampling.BICUBIC, reducing_gap=2)
    sketch = np.rot90(np.asarray(image), turns)
    rock, in_lane = map_rock(sketch, _network(weights).patches(sketch))
    scale = np.tile(np.divide(turned_size(size, turns), small), 2)
    if photo.lanes:
        lanes = _given_lanes(photo, size, turns) / scale
    else:
        lanes = find_lanes(rock, in_lane, photo.lane_count or (1 if is_strip(size) else None), rightwards)
        if is_strip(size):  # a line scan is cut to its depths
            lanes[:, 1], lanes[:, 3] = 0, len(rock)
    lanes = lanes if rightwards else lanes[::-1]
    pieces = [
        (number, *np.minimum(piece, lane[3] - lane[1]) * scale[1])
        for number, lane in enumerate(lanes)
        for piece in pieces_in(rock, lane)
    ]
    rectangles = in_photo(lanes * scale, size, turns).round().tolist()
    return _SURVEY.validate_python({"size": size, "turns": turns, "lanes": rectangles, "rock": pieces})


def cached_survey(photo: Photo, layout: str, weights: Path, weights_digest: str) -> Survey:
    inputs = [photo.digest, photo.lanes, photo.lane_count, layout, weights_digest]
    path = cached(
        "lanes.json",
        __name__,
        inputs,
        lambda to: to.write_bytes(_SURVEY.dump_json(survey_photo(photo, layout, weights))),
    )
    return _SURVEY.validate_json(path.read_bytes())
