"""Synthetic photos of core boxes of every build, each with a mask of its rock. They teach `rock_map` what rock is."""

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage
from scipy.spatial import KDTree

from strataflow.cores.logs.materials import FOAM, any_colour, any_rock, board, label, noise, ruler


def _pieces(rng: np.random.Generator, height: int, width: int, length_px: float) -> np.ndarray:
    """The number of the piece (height, width) that each pixel of a lane belongs to: slices, or else rubble."""
    y, x = np.mgrid[:height, :width]
    y = y + rng.uniform(0.3, 2) * noise(rng, height, width, 12, 12)
    if rng.random() < 0.15:
        centres = rng.random((int(height / width * rng.uniform(2, 8) ** 2), 2)) * (height, width)
        return KDTree(centres).query(np.dstack([y, x]))[1]
    across = x - width / 2
    y += rng.uniform(0, 0.25) * noise(rng, height, 1, width, 1) * across + rng.normal(0, 0.3) * across**2 / width
    return np.searchsorted(np.cumsum(rng.exponential(length_px, height)), y)


def _lane(rng: np.random.Generator, floor: np.ndarray, rock: np.ndarray, piece_px: float) -> np.ndarray:
    """Lay broken `rock` on a lane's `floor`, in place, and return where it lies."""
    height, width = floor.shape[:2]
    pieces = _pieces(rng, height, width, piece_px)
    count = pieces.max() + 1
    y, x = np.ogrid[:height, :width]
    middles = np.bincount(pieces.ravel(), np.repeat(y, width)) / np.bincount(pieces.ravel()).clip(1) / height
    gap_start, gap = rng.choice([0, rng.random(), 1]), rng.choice([0, 0.1, 0.2, 0.3, 0.5, 0.9]) * rng.random()
    present = np.abs(middles - gap_start) > gap
    offset = rng.normal(0, 0.03 * width, count)[pieces]
    mask = present[pieces] & (np.abs(x - width / 2 - offset) < rng.uniform(0.42, 0.5) * width)
    for _ in range(rng.choice([0, 0, 0, 4])):  # plug holes
        mask &= np.hypot(y - rng.integers(height), x - width / 2) > 0.14 * width
    cracks = ndimage.morphological_gradient(pieces, int(rng.integers(2, 4))) > 0
    shadow = np.roll(ndimage.gaussian_filter(mask * 1.0, 3), rng.integers(-4, 5), 0)
    floor *= 1 - rng.uniform(0.2, 0.9) * shadow[..., None]
    if rng.random() < 0.5:  # a low lamp throws long shadows of core and walls into the gaps
        open_floor = np.pad(~mask, 1)
        shaded = ~np.roll(open_floor, (rng.integers(-width, width) // 2, rng.integers(-width, width) // 4), (0, 1))
        floor *= 1 - rng.uniform(0.3, 0.8) * ndimage.gaussian_filter(shaded[1:-1, 1:-1] * 1.0, 1.5)[..., None]
    shade = rng.normal(1, 0.08, count)[pieces] * (1 - rng.uniform(0.4, 0.9) * cracks)
    floor[mask] = (rock * shade[..., None])[mask]
    return mask


def _clutter(
    rng: np.random.Generator, photo: np.ndarray, mask: np.ndarray, lefts: range, lane_px: int, box: list[int]
) -> None:
    """Add labels, foam, rulers and a heading, in place."""
    x0, y0, x1, y1 = box

    def put(thing: np.ndarray, top: int, left: int) -> None:
        place = np.s_[top : top + len(thing), max(left, 0) : max(left, 0) + thing.shape[1]]
        photo[place] = thing[: photo[place].shape[0], : photo[place].shape[1]]
        mask[place] = False

    for _ in range(rng.integers(6)):
        height, width = (rng.uniform(0.4, 1, 2) * lane_px).astype(int)
        paper = np.array([FOAM, (25, 25, 25), any_colour(rng)])[rng.integers(3)]
        thing = label(rng, height, width, paper) if rng.random() < 0.7 else board(rng, 2 * height, lane_px, FOAM)
        put(thing, int(rng.integers(y0, y1)), int(rng.choice(lefts) + rng.uniform(-0.1, 0.3) * lane_px))
    for _ in range(rng.integers(3) if x1 - x0 > lane_px + 8 else 0):
        height, width = int(rng.uniform(0.2, 1) * (y1 - y0)), int(rng.uniform(0.25, 0.6) * lane_px)
        put(ruler(rng, height, width), y1 - height, int(rng.choice([x0 - width, x1])))
    if y0 > 16 and x1 - x0 > 60:
        put(label(rng, y0 - 8, int(rng.uniform(0.2, 0.9) * (x1 - x0)), photo[0, 0].clip(0, 255)), 2, x0)


def random_scene(rng: np.random.Generator, height: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A photo of upright lanes, uint8 (height, width, 3), which of its pixels are rock, and which lie in a lane."""
    photo = board(rng, height, width, any_colour(rng))
    for _ in range(rng.choice([0, 0, 6])):  # planks and sheets under the box
        sheet = photo[rng.integers(height - 9) :, rng.integers(width - 9) :][: rng.integers(60, 300), :120]
        sheet[:] = board(rng, len(sheet), sheet.shape[1], any_colour(rng))
    mask, lanes = np.zeros((2, height, width), bool)
    if height > 5 * width:  # a line scan
        lane_px, wall_px, count = int(min(rng.uniform(0.6, 1.4), 1) * width), 0, 1
        y0, y1, end = 0, height, 1
    else:
        lane_px = int(rng.uniform(32, 90))
        wall_px = int(rng.uniform(0.08, 0.45) * lane_px)
        fit = (width - wall_px - 8) // (lane_px + wall_px)
        count = fit if rng.random() < 0.55 else 1 + int(fit * rng.random() ** 2)
        y0, y1, end = int(rng.integers(5, 70)), height - int(rng.integers(3, 35)), int(rng.integers(2, 16))
    span = count * (lane_px + wall_px) + wall_px
    x0 = int(rng.integers(width - span + 1))
    wall = any_colour(rng)
    floor = wall * rng.uniform(0.4, 1.15) if rng.random() < 0.6 else any_colour(rng)
    # A wall shows as a few long facets, each lit differently.
    facets = 1 + rng.uniform(0.03, 0.25) * noise(rng, y1 - y0, span, 400, rng.uniform(2, 6))
    photo[y0:y1, x0 : x0 + span] = board(rng, y1 - y0, span, wall) * facets[..., None]
    for rim in (np.s_[y0 : y0 + end], np.s_[y1 - end : y1]):
        photo[rim, x0 : x0 + span] = board(rng, span, end, wall).swapaxes(0, 1) * rng.uniform(0.7, 1.1)
    length, piece_px = y1 - y0 - 2 * end, lane_px * np.exp(rng.uniform(-1.8, 1.3))
    rock = any_rock(rng, length, lane_px)
    lefts = range(x0 + wall_px, x0 + span, lane_px + wall_px)
    for left in lefts:
        lane = np.s_[y0 + end : y1 - end, left : left + lane_px]
        photo[lane] = board(rng, length, lane_px, floor)
        rock = any_rock(rng, length, lane_px) if rng.random() < 0.5 else np.roll(rock[::-1], length // 3, 0)
        mask[lane], lanes[lane] = _lane(rng, photo[lane], rock, piece_px), True
    _clutter(rng, photo, mask, lefts, lane_px, [x0, y0, x0 + span, y1])
    photo = photo * rng.uniform(0.88, 1.12, 3) + rng.normal(0, 1.2, photo.shape)
    blurred = Image.fromarray(photo.clip(0, 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(rng.uniform(0, 0.6)))
    return np.asarray(blurred), mask, lanes
