"""Lanes, and the pieces of rock in them, from a map of rock in which lanes run from top to bottom.

Everything is in the map's pixels. A span is (left, right), and a lane is (left, top, right, bottom).
"""

from itertools import pairwise

import numpy as np
from scipy import ndimage, signal

_NARROWEST_PX = 14  # one patch of the map


def stretches(mask: np.ndarray) -> np.ndarray:
    """Start and end (n, 2) of each stretch of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _humps(profile: np.ndarray) -> list[list[int]]:
    """The spans where a profile stands above half of a peak that is clear of its neighbours."""
    padded = np.pad(profile + np.linspace(0, 1e-3, len(profile)), 1)  # peaks of one height would all count as clear
    peaks, shapes = signal.find_peaks(padded, prominence=_NARROWEST_PX / 2)
    peaks = peaks[shapes["prominences"] > 0.25 * padded[peaks]] - 1
    valleys = [0, *(a + profile[a:b].argmin() for a, b in pairwise(peaks)), len(profile)]
    spans = []
    for peak, low, high in zip(peaks, valleys, valleys[1:], strict=False):
        above = stretches(profile[low:high] > profile[peak] / 2) + low
        spans += [[start, end] for start, end in above if start <= peak < end]
    return spans


def _typical_width(spans: list[list[int]], profile: np.ndarray) -> float:
    """The median width, with each span counted by the length of its rock."""
    lengths = [profile[left:right].mean() for left, right in spans]
    return float(np.quantile(np.diff(spans)[:, 0], 0.5, weights=lengths, method="inverted_cdf"))


def _rock_spans(solid: np.ndarray) -> np.ndarray:
    """The spans (n, 2) of lanes that hold rock. Lanes of one box are alike in width, which mends most mistakes."""
    profile = ndimage.gaussian_filter1d(solid.sum(0, dtype=float), 1.5, mode="nearest")
    if not (humps := _humps(profile)):
        return np.empty((0, 2))
    width = _typical_width(humps, profile)
    joined = humps[:1]
    for left, right in humps[1:]:
        halves = max(right - left, joined[-1][1] - joined[-1][0]) < 0.8 * width
        if halves and right - joined[-1][0] < 1.3 * width:  # one lane, with plug holes or a crack down its middle
            joined[-1] = [joined[-1][0], right]
        else:
            joined.append([left, right])
    width = _typical_width(joined, profile)
    spans = []
    for left, right in joined:
        if right - left > max(0.35 * width, _NARROWEST_PX) and profile[left:right].max() > 0.5 * width:
            edges = np.linspace(left, right, max(int((right - left) / width + 0.2), 1) + 1)
            spans += list(pairwise(edges))
    return np.reshape(spans, (-1, 2))


def _with_empty_lanes(spans: np.ndarray) -> np.ndarray:
    """The spans, and one more wherever their spacing skips a lane."""
    gaps = np.diff(spans.mean(1))
    if not len(gaps):
        return spans
    # Walls are seldom more than half as wide as core, which bounds the spacing where only two lanes hold rock.
    pitch = min(np.quantile(gaps, 0.5, method="lower"), 1.6 * np.median(np.diff(spans)))
    steps = np.maximum((gaps / pitch + 0.35).astype(int), 1)
    between = [np.linspace(a, b, n, endpoint=False) for a, b, n in zip(spans, spans[1:], steps, strict=False)]
    return np.vstack([*between, spans[-1:]])


def _exactly(count: int, spans: np.ndarray, solid: np.ndarray, rightwards: bool) -> np.ndarray:
    """`count` spans: the fullest, or with empty lanes added where there is room, or else in equal parts."""
    limit = solid.shape[1]
    if len(spans) >= count:
        rock = [solid[:, int(left) : int(right)].sum() for left, right in spans]
        return spans[np.sort(np.argsort(rock)[-count:])]
    if len(spans):
        width = np.median(np.diff(spans))
        pitch = np.median(np.diff(spans.mean(1))) if len(spans) > 1 else 1.2 * width
        steps = pitch * np.arange(1, count)[:, None]
        right, left = spans[-1] + steps, spans[0] - steps
        room = np.vstack([right, left] if rightwards else [left, right])  # boxes are filled from their top
        room = room[(room[:, 0] > -0.2 * width) & (room[:, 1] < limit + 0.2 * width)][: count - len(spans)]
        if len(spans) + len(room) == count:
            return np.sort(np.vstack([spans, room]), axis=0).clip(0, limit)
    first, last = (spans.min(), spans.max()) if len(spans) else (0, limit)
    edges = np.linspace(first, last, count + 1)
    return np.column_stack([edges[:-1], edges[1:]])


def _along(chance: np.ndarray, left: float, right: float) -> np.ndarray:
    """The mean of a map across the middle of a lane, row by row."""
    inset = 0.12 * (right - left)
    return chance[:, int(left + inset) : int(right - inset) + 1].mean(1)


def pieces_in(rock: np.ndarray, lane: np.ndarray) -> np.ndarray:
    """Start and end (n, 2) of each piece of rock, from the lane's top. Cracks and plug holes do not part pieces."""
    left, top, right, bottom = lane
    width = right - left
    share = _along(rock[round(top) : round(bottom)], left, right)
    # Shadow and glare on an empty lane come near one half, but only rock is ever sure for long.
    sure = ndimage.binary_opening(share > 0.75, np.ones(int(width / 5) + 1))
    filled = ndimage.binary_propagation(sure, mask=share > 0.5)
    for start, end in stretches(~filled):
        if end - start < 0.4 * width and start > 0 and end < len(filled):
            filled[start:end] = True
    pieces = stretches(filled)
    return pieces[pieces[:, 1] - pieces[:, 0] > 0.4 * width]


def _ends(rock: np.ndarray, in_lane: np.ndarray, spans: np.ndarray) -> tuple[float, float]:
    """The top and bottom that the lanes share: where their rock reaches, unless all are plainly part empty."""
    pieces = [pieces_in(rock, np.array([left, 0, right, len(rock)])) for left, right in spans]
    reached = np.reshape([(each.min(), each.max()) for each in pieces if len(each)], (-1, 2))
    if not len(reached):
        return 0, len(rock)
    width = np.median(np.diff(spans))
    tops, bottoms = reached.T
    top, bottom = (
        np.median(tops[tops < tops.min() + width / 3]),
        np.median(bottoms[bottoms > bottoms.max() - width / 3]),
    )
    floor = np.mean([_along(np.maximum(rock, in_lane), left, right) for left, right in spans], axis=0)
    floors = stretches(ndimage.uniform_filter1d(floor, int(width / 2)) > 0.5)
    floors = floors[(floors[:, 1] > top) & (floors[:, 0] < bottom)]
    first, last = floors.min(initial=int(top)), floors.max(initial=int(bottom))
    return first if first < top - width else top, last if last > bottom + width else bottom


def find_lanes(rock: np.ndarray, in_lane: np.ndarray, count: int | None = None, rightwards: bool = True) -> np.ndarray:
    """Lanes (n, 4) from left to right, given the probabilities (height, width) of rock and of lying in a lane.

    Empty lanes before the first rock or after the last are found only if `count` asks for them.
    """
    likely, sure = (ndimage.grey_opening(rock > least, size=_NARROWEST_PX * 2 // 3) for least in (0.5, 0.9))
    solid = ndimage.binary_propagation(sure, mask=likely)
    spans = _with_empty_lanes(_rock_spans(solid))
    if count:
        spans = _exactly(count, spans, solid, rightwards)
    top, bottom = _ends(rock, in_lane, spans)
    return np.reshape([(left, top, right, bottom) for left, right in spans], (-1, 4))
