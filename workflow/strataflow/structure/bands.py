"""A surface's 90% band, which reaches BAND spreads to either side of it."""

import pandas as pd

BAND = 1.6449  # standard deviations to either side that hold 90% of a normal distribution


def share_in_band(distances: pd.Series, spreads: pd.Series) -> float:
    """Of the points whose surface has a spread, the share that lie within its band."""
    return float((distances <= BAND * spreads)[spreads.notna()].mean())
