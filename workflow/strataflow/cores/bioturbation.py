"""The bioturbation index (BI): its grades, the paper's classes, and its mean over several beds."""

import re

import numpy as np

from strataflow.cores.settings import SCHEMES
from strataflow.names import loosely

# The highest percentage of disturbed sediment in each grade from 0 to 5.
_GRADE_TOPS = np.array([0, 4, 30, 60, 90, 99])


def grade_of_percent(percent: float | np.ndarray) -> np.ndarray:
    """BI from 0 to 6, after rounding to a whole percentage: 0% is BI 0, 1-30% BI 1-2, 31-100% BI 3-6."""
    return np.searchsorted(_GRADE_TOPS, np.floor(np.add(percent, 0.5)))


def class_of_grade(grade: int, scheme: str) -> str:
    return next(name for name, highest in SCHEMES[scheme].items() if grade <= highest)


def class_of_label(label: str, scheme: str) -> str | None:
    """The scheme's class for a label such as "4", "BI 2" or "bi_3-6"; None if it is no BI, or spans two classes."""
    match = re.fullmatch(r"(?:bi)?[ _-]*([0-6])(?:\.0)?(?: *[-–_] *([0-6]))?", loosely(label))
    classes = {class_of_grade(int(grade), scheme) for grade in match.groups() if grade} if match else set()
    return classes.pop() if len(classes) == 1 else None


def mean_over_beds(beds: np.ndarray, top: float, base: float) -> float:
    """The paper's thickness-weighted mean between two depths, of `beds` (n, 3): top, base and value.

    NaN where more than a twentieth of the interval is not logged.
    """
    thickness = (np.minimum(beds[:, 1], base) - np.maximum(beds[:, 0], top)).clip(0)
    return float(np.average(beds[:, 2], weights=thickness)) if thickness.sum() >= 0.95 * (base - top) else np.nan
