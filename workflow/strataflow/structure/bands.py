"""What follows from the spreads of surfaces: their 90% bands, and the probability of each unit."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from strataflow.structure.stratigraphy import Stratigraphy

BAND = 1.6449  # standard deviations to either side that hold 90% of a normal distribution


def share_in_band(distances: pd.Series, spreads: pd.Series) -> float:
    """Of the points whose surface has a spread, the share that lie within its band."""
    return float((distances <= BAND * spreads)[spreads.notna()].mean())


def unit_probabilities(scores: np.ndarray, order: Stratigraphy, otherwise: np.ndarray | float = -np.inf) -> np.ndarray:
    """(points, units), from the standard deviations (points, contacts) to each contact's younger side.

    All contacts err together. `otherwise` is the score of a contact that has none.
    """
    no_older = ndtr(np.maximum.accumulate(order.claims(scores, otherwise, np.inf), axis=1))
    return np.diff(no_older, axis=1, prepend=0)
