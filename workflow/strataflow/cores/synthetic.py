"""Synthetic core: laminated sand and mud, burrowed to a known fraction of its area. For examples and tests."""

import numpy as np

_SAND, _MUD = np.array([196.0, 184.0, 160.0]), np.array([78.0, 72.0, 68.0])
# The last gaps between burrows would take endlessly many to fill, and nobody could see them.
_MOST_DISTURBED = 0.97


def _laminae(rng: np.random.Generator, width_px: int, length_px: int) -> np.ndarray:
    """Sandiness from 0 to 1, (length, width): beds of laminae that dip and wave a little."""
    heights = np.arange(-width_px, length_px + width_px)
    sandiness = np.zeros(len(heights))
    for thickness, weight in ((width_px / 3, 0.45), (width_px / 28, 0.55)):
        bases = np.cumsum(rng.exponential(thickness, int(3 * len(heights) / thickness) + 9)) - width_px
        sandiness += weight * rng.random(len(bases) + 1)[np.searchsorted(bases, heights)]
    y, x = np.ogrid[:length_px, :width_px]
    phases = rng.uniform(0, 2 * np.pi, 3)
    dip = 0.1 * np.sin(y / width_px * 0.9 + phases[0]) * (x - width_px / 2)
    wave = 0.012 * width_px * np.sin(y / width_px * 1.7 + phases[1]) * np.sin(x / width_px * 7 + phases[2])
    return np.interp(y + dip + wave, heights, sandiness)


def _burrow(rng: np.random.Generator, width_px: int) -> np.ndarray:
    """Distance from a burrow's middle on a small grid, 1 at its wall: a flattened tube seen end on, or a shaft."""
    radius = max(width_px * rng.uniform(0.015, 0.04), 1.0)
    shaft = rng.random() < 0.15
    long, tilt = (rng.uniform(3, 6), rng.normal(np.pi / 2, 0.3)) if shaft else (rng.uniform(1, 2.4), rng.normal(0, 0.4))
    radius *= 0.6 if shaft else 1
    reach = int(radius * long) + 1
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    along, across = x * np.cos(tilt) + y * np.sin(tilt), y * np.cos(tilt) - x * np.sin(tilt)
    return np.hypot(along / long, across) / radius


def burrowed_core(
    rng: np.random.Generator,
    width_px: int,
    length_px: int,
    disturbed_fraction: float | np.ndarray,
    cast: tuple[float, float, float] = (1.0, 1.0, 1.0),
) -> tuple[np.ndarray, np.ndarray]:
    """An upright strip, uint8 (length, width, 3), and which of its pixels are burrowed.

    `disturbed_fraction` is one number from 0 to 1, or one for each row of pixels. `cast` multiplies red, green and
    blue, as a well's own rock and lighting do.
    """
    wanted = np.minimum(np.broadcast_to(disturbed_fraction, length_px), _MOST_DISTURBED)
    sandiness = _laminae(rng, width_px, length_px)
    burrowed = np.zeros((length_px, width_px), bool)
    for top in range(0, length_px, width_px):
        rows = np.arange(top, min(top + width_px, length_px))
        while (lacking := wanted[rows] * width_px - np.count_nonzero(burrowed[rows], axis=1)).sum() > 0:
            distance = _burrow(rng, width_px)
            odds = lacking.clip(0)
            corner = np.array([rng.choice(rows, p=odds / odds.sum()), rng.integers(width_px)]) - len(distance) // 2
            y, x = (np.argwhere(distance < 1) + corner).T
            kept = (x >= 0) & (x < width_px) & (y >= 0) & (y < length_px)
            kept[kept] = wanted[y[kept]] > 0
            fill = rng.uniform(0.65, 1) if rng.random() < 0.6 else rng.uniform(0, 0.35)
            lining = 1 - 0.45 * distance[distance < 1][kept] ** 6
            sandiness[y[kept], x[kept]] = fill * lining
            burrowed[y[kept], x[kept]] = True
    grains = rng.standard_normal(sandiness.shape, np.float32) * (0.02 + 0.04 * sandiness)
    colour = (_MUD + (sandiness + grains)[..., None] * (_SAND - _MUD)) * cast
    return colour.clip(0, 255).astype(np.uint8), burrowed


def core_strip(
    rng: np.random.Generator,
    width_px: int,
    length_px: int,
    disturbed_fraction: float | np.ndarray,
    cast: tuple[float, float, float] = (1.0, 1.0, 1.0),
) -> np.ndarray:
    """The picture alone from `burrowed_core`."""
    return burrowed_core(rng, width_px, length_px, disturbed_fraction, cast)[0]
