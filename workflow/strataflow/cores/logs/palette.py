"""One colour a class, the same in the strip log and on the review page."""

from collections.abc import Sequence
from itertools import cycle

# After Okabe and Ito's set for colour-blind readers. The first three darken in order, as grades of bioturbation do.
COLOURS = ("#f0e442", "#56b4e9", "#7a2f00", "#009e73", "#cc79a7", "#0072b2", "#e69f00", "#999999", "#d55e00", "#222222")


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    return dict(zip(classes, cycle(COLOURS)))
