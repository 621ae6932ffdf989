"""Synthetic bioturbation: beds of it that follow a shape's layering, and that wax and wane along it."""

import numpy as np
import pandas as pd

from strataflow.structure.observations import XYZ
from strataflow.structure.shapes import Field, Shape

WAVES = 40


def burrowing(shape: Shape, rng: np.random.Generator, lateral: float = 0.6) -> Field:
    """A random field of unit variance. `lateral` is the size of its changes along beds, against those across them."""
    thickness, breadth = np.ptp(shape.bounds[:, 2]), np.ptp(shape.bounds[:, :2], axis=0).max()
    across = 2 * np.pi / (thickness * np.exp(rng.uniform(np.log(0.15), np.log(0.7), WAVES)))
    varies = np.arange(WAVES) % 2
    along = varies * rng.normal(0, 4 / breadth, (2, WAVES))
    amplitudes = np.where(varies, lateral, 1)
    amplitudes, phases = amplitudes / np.sqrt((amplitudes**2).sum() / 2), rng.uniform(0, 2 * np.pi, WAVES)
    return lambda p: np.cos(np.outer(shape.levels(p)[:, -1], across) + p[:, :2] @ along + phases) @ amplitudes


def classes_of(burrowed: np.ndarray) -> np.ndarray:
    """Three classes, 0 to 2, that are about equally common."""
    return np.digitize(burrowed, [-0.43, 0.43])


def logged_holes(shape: Shape, burrowed: Field, holes: int, rng: np.random.Generator, wrong: float = 0) -> pd.DataFrame:
    """x, y, z, hole and value, at 120 depths in each of some vertical holes. A share `wrong` of values is random."""
    low, high = shape.bounds
    collars = low[:2] + rng.uniform(0.05, 0.95, (holes, 2)) * (high - low)[:2]
    heights = low[2] + (np.arange(120) + 0.5) / 120 * (high - low)[2]
    points = np.column_stack([collars.repeat(len(heights), axis=0), np.tile(heights, holes)])
    values = np.where(rng.random(len(points)) < wrong, rng.integers(0, 3, len(points)), classes_of(burrowed(points)))
    return pd.DataFrame(points, columns=XYZ).assign(hole=np.arange(holes).repeat(len(heights)), value=values)
