"""When two names that people typed are the same name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import pandas as pd


def loosely(name: str) -> str:
    """What is left of a name without its letter case, and with any spaces or underscores as one space."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFC", name).casefold())


def respelled(typed: pd.Series, names: Iterable[str]) -> pd.Series:
    """`typed`, with `names` in place of what differs from just one of them by case, spaces or underscores."""
    distinct = set(names)
    counts = Counter(map(loosely, distinct))
    loose = {loosely(name): name for name in distinct if counts[loosely(name)] == 1}
    return typed.map({word: loose.get(loosely(word), word) for word in typed.unique()}).astype(str)


def spelled_one_way(typed: pd.Series) -> pd.Series:
    """`typed`, with one spelling for names that differ only by case, spaces or underscores."""
    return respelled(typed, {loosely(name): name for name in sorted(set(typed), reverse=True)}.values())
