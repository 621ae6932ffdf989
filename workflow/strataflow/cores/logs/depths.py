"""Give each piece of rock its depths, and check that they fit the photo.

In a lane of fixed length, place is depth and a gap is lost core. In a loosely packed box a gap is only empty box, so
the pieces are pushed together and share the box's depths by their lengths.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_low

import numpy as np

from strataflow.cores.logs.frames import is_strip, upright_lanes
from strataflow.cores.logs.records import Box, Photo, Survey
from strataflow.cores.logs.settings import BoxSettings

_USUAL_LANES_M = (1.0, 0.9144)
_STOUTEST_CM = 15.0
# The slimmest wireline core is 2.7 cm across. Any core seems twice as wide if half of it was lost from a loose box.
_CORE_WIDTHS_CM = (2.5, 2 * _STOUTEST_CM)
_DOUBTFUL = 1.35  # a box whose scale is off by this factor from its well's is named


def _lanes_fit(photo: Photo, survey: Survey, length_m: float) -> bool:
    """Whether the depths end in the last lane that is in use. Empty lanes may follow it."""
    filled = (photo.base - photo.top) / length_m
    return max((piece[0] for piece in survey.rock), default=0) + 0.02 < filled < len(survey.lanes) + 0.02


def _is_rounded(photo: Photo, survey: Survey) -> bool:
    """Whether the depths are whole metres, one a lane, but for under half a metre of rock in one more lane."""
    last = [end for lane, _, end in survey.rock if lane == len(survey.lanes) - 1]
    if photo.top % 1 or photo.base - photo.top != len(survey.lanes) - 1 or not last:
        return False
    _, top, _, bottom = upright_lanes(survey)[-1]
    return bool(max(last) < (bottom - top) / 2)


def _usual_length(photos: Sequence[Photo], surveys: Sequence[Survey], rounded: Sequence[bool]) -> float | None:
    """A metre or a yard, if at least half of a well's photos hold just that in each lane."""
    spans = np.array([photo.base - photo.top for photo in photos]) + rounded
    counts = np.array([len(survey.lanes) for survey in surveys])
    return next((usual for usual in _USUAL_LANES_M if np.mean(np.abs(spans - counts * usual) < 0.005) >= 0.5), None)


def _fixed(photo: Photo, survey: Survey, length_m: float) -> Box:
    lanes, pieces = upright_lanes(survey), np.array(survey.rock, float)
    lengths_px = lanes[:, 3] - lanes[:, 1]
    depths = photo.top + length_m * (pieces[:, :1] + pieces[:, 1:] / lengths_px[pieces[:, :1].astype(int)])
    # A part-filled last lane is cut off at the base, and its piece with it.
    kept = depths[:, 0] < photo.base - 0.005
    pieces[:, 2] -= (depths[:, 1] - photo.base).clip(0) / length_m * lengths_px[pieces[:, 0].astype(int)]
    cut_off = float(np.diff(depths.clip(photo.base)).sum())
    doubts = (f"{cut_off:.2f} m of rock lies below its base, and is not logged",) if cut_off > 0.05 else ()
    survey = replace(survey, rock=tuple(map(tuple, pieces[kept].tolist())))
    scale = float(np.median(lengths_px)) / length_m / 100
    return Box(photo, survey, tuple(map(tuple, depths[kept].clip(max=photo.base).tolist())), "fixed", scale, doubts)


def _unrounded(photo: Photo, survey: Survey) -> Box:
    """The last box of a run of core, whose rock goes on below the whole metre that is given as its base."""
    box = _fixed(replace(photo, base=photo.base + 1), survey, 1.0)
    base = round(box.depths[-1][1], 6)
    doubt = f"its base seems rounded to {photo.base:g} m. Its last lane is logged down to {base:.2f} m"
    return replace(box, photo=replace(photo, base=base), doubts=(doubt,))


def _loose(photo: Photo, survey: Survey) -> Box:
    ends_px = np.cumsum([0, *(end - start for _, start, end in survey.rock)])
    depths = np.interp(ends_px, [0, ends_px[-1]], [photo.top, photo.base]).tolist()
    scale = float(ends_px[-1]) / (photo.base - photo.top) / 100
    return Box(photo, survey, tuple(pairwise(depths)), "loose", scale)


def _width_px(survey: Survey) -> float:
    lanes = upright_lanes(survey)
    return float(np.median(lanes[:, 2] - lanes[:, 0]))


def _placed(
    photo: Photo, survey: Survey, settings: BoxSettings, usual_m: float | None, rounded: bool
) -> tuple[Box, str | None]:
    """A photo with depths, and what is wrong with them if they cannot be true."""
    span, count = photo.base - photo.top, len(survey.lanes)
    if not survey.rock:
        return Box(photo, survey, (), "empty", 0.0, ("no rock was found in it, so its depths are left blank",)), None
    length_m, problem = settings.lane_length_m or usual_m, None
    if is_strip(survey.size) and settings.packing != "loose":
        box = _fixed(photo, survey, span / count)
    elif length_m and _lanes_fit(photo, survey, length_m):
        box = _fixed(photo, survey, length_m)
    elif length_m == 1 and rounded:
        box = _unrounded(photo, survey)
    elif length_m:
        misfit = f"{span:.4g} m is not {count} lanes of {length_m:g} m"
        if count < span / length_m <= 2 * count:  # empty lanes at the end of a box look like its margin
            doubt = f"{misfit}, so the rest is left blank. If an empty lane comes first, give `lanes`"
            box = replace(_fixed(photo, survey, length_m), doubts=(doubt,))
        else:
            box = replace(_loose(photo, survey), doubts=(f"{misfit}, so it is logged as loosely packed",))
        problem = None if settings.packing == "auto" and not settings.lane_length_m else misfit
    else:
        box = _fixed(photo, survey, span / count) if settings.packing == "fixed" else _loose(photo, survey)
    width_cm = _width_px(survey) / box.pixels_per_cm
    if not _CORE_WIDTHS_CM[0] <= width_cm <= _CORE_WIDTHS_CM[1] and not settings.core_width_cm:
        problem = f"{span:.4g} m in {count} lanes would make the core {width_cm:.3g} cm wide"
    elif settings.core_width_cm and not 1 / 2.5 < width_cm / settings.core_width_cm < 2.5:
        problem = f"{span:.4g} m would make the core {width_cm:.3g} cm wide, not {settings.core_width_cm:g}"
    return box, problem


def _out_of_scale(box: Box, width_cm: float, expected_cm: float, is_sure: bool) -> Box:
    """A box whose depths would give its core another width than is expected. Its tiles keep their true size."""
    doubt = (
        f"its depths would make the core {width_cm:.1f} cm wide, where {expected_cm:.1f} is expected. "
        "Core may be missing, or a lane missed, or a depth mistyped"
    )
    if box.packing == "loose":
        stretch, top = width_cm / expected_cm, box.photo.top
        box = replace(box, pixels_per_cm=box.pixels_per_cm * stretch)
        if is_sure and stretch > 1:  # as loggers do, hang the rock from the top and put the loss at the base
            box = replace(box, depths=tuple(map(tuple, (top + np.subtract(box.depths, top) / stretch).tolist())))
            doubt += f". The rock is logged down to {box.depths[-1][1]:.2f} m, and the rest left blank"
    return replace(box, doubts=(*box.doubts, doubt))


def place_well(
    photos: Sequence[Photo], surveys: Sequence[Survey], settings: BoxSettings
) -> tuple[list[Box], dict[int, str]]:
    """The boxes of one well, and by their number the problems of those whose depths cannot be true."""
    ends_run = [
        not any(0 <= other.top - photo.base < 0.5 for other in photos[n + 1 : n + 2]) for n, photo in enumerate(photos)
    ]
    rounded = [
        last and _is_rounded(photo, survey) for last, photo, survey in zip(ends_run, photos, surveys, strict=True)
    ]
    usual_m = None if settings.packing == "loose" else _usual_length(photos, surveys, rounded)
    placed = [
        _placed(photo, survey, settings, usual_m, flag)
        for photo, survey, flag in zip(photos, surveys, rounded, strict=True)
    ]
    boxes = [box for box, _ in placed]
    problems = {number: problem for number, (_, problem) in enumerate(placed) if problem}
    widths = {
        number: _width_px(box.survey) / box.pixels_per_cm
        for number, box in enumerate(boxes)
        if box.depths and number not in problems
    }
    for number, width in widths.items():
        around = [widths[near] for near in range(number - 5, number + 6) if near in widths]
        # Lost core only ever makes a box seem stouter, so of two middle values the lower is the likelier.
        expected = settings.core_width_cm or min(median_low(around), _STOUTEST_CM)
        if not 1 / _DOUBTFUL < width / expected < _DOUBTFUL:
            is_sure = bool(settings.core_width_cm) or sum(abs(other / expected - 1) < 0.15 for other in around) > 1
            boxes[number] = _out_of_scale(boxes[number], width, expected, is_sure)
    return boxes, problems
