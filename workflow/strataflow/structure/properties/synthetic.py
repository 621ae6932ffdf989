"""Synthetic bioturbation: beds of it that follow a shape's layering, and that wax and wane along it."""

import numpy as np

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
