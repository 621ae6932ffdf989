"""Between a photo's own pixels and the upright view, in which core runs from top to bottom."""

import numpy as np

from strataflow.cores.logs.records import Survey

_STRIP = 5  # a photo this many times as long as it is wide is one lane


def is_strip(size: tuple[int, int]) -> bool:
    return max(size) >= _STRIP * min(size)


def orientation(layout: str, size: tuple[int, int]) -> tuple[int, bool]:
    """The quarter turns anticlockwise that stand a photo's lanes upright, and whether they then run rightwards."""
    if is_strip(size):
        lying = size[0] > size[1]
        return {(True, "right_to_left"): 1, (False, "bottom_to_top"): 2}.get((lying, layout), -lying), True
    return -(layout in ("top_to_bottom", "bottom_to_top")), layout in ("left_to_right", "bottom_to_top")


def turned_size(size: tuple[int, int], turns: int) -> tuple[int, int]:
    return (size[1], size[0]) if turns % 2 else size


def turned(rectangles: np.ndarray | tuple, size: tuple[int, int], turns: int) -> np.ndarray:
    """Where rectangles (n, 4) land when their picture, of `size`, is turned anticlockwise."""
    x0, y0, x1, y1 = np.reshape(rectangles, (-1, 4)).T
    for turn in range(turns % 4):
        width = size[turn % 2]
        x0, y0, x1, y1 = y0, width - x1, y1, width - x0
    return np.column_stack([x0, y0, x1, y1])


def upright_lanes(survey: Survey) -> np.ndarray:
    return turned(survey.lanes, survey.size, survey.turns)


def upright_pieces(survey: Survey) -> np.ndarray:
    """The rectangle (n, 4) of each piece of rock, in the upright view."""
    lane, start, end = np.reshape(survey.rock, (-1, 3)).T
    left, top, right, _ = upright_lanes(survey)[lane.astype(int)].T
    return np.column_stack([left, top + start, right, top + end])


def in_photo(rectangles: np.ndarray, size: tuple[int, int], turns: int) -> np.ndarray:
    """Rectangles of the upright view, in the pixels of the photo, whose `size` is given."""
    return turned(rectangles, turned_size(size, turns), -turns)
