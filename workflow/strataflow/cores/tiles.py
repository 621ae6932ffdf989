"""Cut square tiles from photos without distortion. A box is (x0, y0, x1, y1) in the upright photo's pixels."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

TILE_PX = 224

Box = Sequence[float] | np.ndarray


def squares_along(strip: Box, side_px: float, step_px: float | None = None) -> np.ndarray:
    """Boxes (n, 4) down the middle of a strip, from its top or left end to the other, at most `step_px` apart.

    They cover the strip's whole length, so neighbours may overlap. In a strip narrower than `side_px` they shrink.
    """
    x0, y0, x1, y1 = strip
    width, length = sorted((x1 - x0, y1 - y0))
    side = min(side_px, width)
    count = math.ceil(round((length - side) / (step_px or side), 6)) + 1
    starts = np.linspace(0, length - side, count)
    inset = np.full(count, (width - side) / 2)
    corners = np.column_stack([inset, starts] if y1 - y0 >= x1 - x0 else [starts, inset]) + np.array([x0, y0])
    return np.hstack([corners, corners + side])


def squares_across(face: Box, side_px: float) -> np.ndarray:
    """As many whole boxes (n, 4) as fit side by side in the middle of a face of rock, row by row."""
    x0, y0, x1, y1 = face
    xs, ys = (
        low + (high - low) % side_px / 2 + side_px * np.arange((high - low) // side_px)
        for low, high in ((x0, x1), (y0, y1))
    )
    corners = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    return np.hstack([corners, corners + side_px])


def cut_tile(image: Image.Image, box: Box | None = None, turns: int = 0) -> np.ndarray:
    """The largest square in the middle of `box`, or of the whole image, as uint8 (224, 224, 3).

    `turns` are quarter turns anticlockwise, to bring up-hole to the top: -1 for a lane whose top is at the left.
    """
    x0, y0, x1, y1 = (0, 0, *image.size) if box is None else map(float, box)
    x0, y0, x1, y1 = max(x0, 0), max(y0, 0), min(x1, image.width), min(y1, image.height)
    side = min(x1 - x0, y1 - y0)
    left, top = x0 + (x1 - x0 - side) / 2, y0 + (y1 - y0 - side) / 2
    square = (left, top, min(left + side, x1), min(top + side, y1))
    return np.rot90(np.asarray(image.resize((TILE_PX, TILE_PX), Image.Resampling.BICUBIC, square)), turns).copy()


def cut_tiles(image: Image.Image, boxes: Sequence[Box] | np.ndarray, turns: int = 0) -> np.ndarray:
    """One tile a box, as uint8 (n, 224, 224, 3)."""
    return np.array([cut_tile(image, box, turns) for box in boxes], np.uint8).reshape(-1, TILE_PX, TILE_PX, 3)


def open_pixels(path: Path) -> np.ndarray:
    """Tiles that were written one after another to a file, as uint8 (n, 224, 224, 3) read from disk on demand."""
    return np.memmap(path, np.uint8, "r").reshape(-1, TILE_PX, TILE_PX, 3)
