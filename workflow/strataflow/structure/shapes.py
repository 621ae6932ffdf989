"""Synthetic geology whose geometry is known exactly. A seed varies each shape's size, place and heading."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Field = Callable[[np.ndarray], np.ndarray]
BOX = np.array([[0.0, 0.0, 0.0], [200.0, 200.0, 120.0]])
UNITS = ["Shale", "Upper sandstone", "Limestone", "Siltstone", "Lower sandstone", "Basement"]
BASES = np.array([90.0, 75.0, 60.0, 45.0, 30.0])  # before deformation: beds 15 m thick, as in the paper


@dataclass(frozen=True)
class Shape:
    levels: Field  # points (n, 3) to (n, contacts): zero on each unit's base, positive on its younger side
    settings: dict[str, Any] = field(default_factory=dict)  # the config's keys, beyond those for plain layers
    faults: dict[str, Field] = field(default_factory=dict)  # positive in the hanging wall; NaN where it does not reach
    bounds: np.ndarray = field(default_factory=lambda: BOX)


def _across(rng: np.random.Generator, spread: float = 180) -> Field:
    """Horizontal distance from the box's middle, along a heading within `spread` degrees of east."""
    heading = np.radians(rng.uniform(-spread, spread))
    return lambda points: (points[:, :2] - 100) @ np.array([np.cos(heading), np.sin(heading)])


def _waves(rng: np.random.Generator, shortest: float, longest: float, power: float) -> Field:
    """A random surface of unit variance, whose amplitudes rise as a `power` of the wavelength."""
    lengths = np.geomspace(shortest, longest, 60)
    headings, phases = rng.uniform(0, 2 * np.pi, (2, len(lengths)))
    vectors = 2 * np.pi / lengths * np.array([np.cos(headings), np.sin(headings)])
    amplitudes = lengths**power / np.sqrt((lengths ** (2 * power)).sum() / 2)
    return lambda points: np.cos(points[:, :2] @ vectors + phases) @ amplitudes


def _layers(height: Field) -> Field:
    return lambda points: height(points)[:, None] - BASES


def _folded(rng: np.random.Generator, amplitude: float, length: float, shear: float = 0, wave: Field = np.sin) -> Field:
    across, phase, length = _across(rng, 25), rng.uniform(0, 2 * np.pi), length * rng.uniform(0.85, 1.15)
    return lambda p: p[:, 2] - amplitude * wave(2 * np.pi * (across(p) - shear * (p[:, 2] - 60)) / length + phase)


def fold(rng: np.random.Generator) -> Shape:
    """The paper's first case: upright cylindrical folds."""
    return Shape(_layers(_folded(rng, 15, 130)))


def overturned(rng: np.random.Generator) -> Shape:
    """The paper's appendix: a fold sheared until one limb is upside down."""
    return Shape(_layers(_folded(rng, 24, 160, shear=1.5)))


def chevron(rng: np.random.Generator) -> Shape:
    return Shape(_layers(_folded(rng, 12, 120, shear=0.2, wave=lambda angle: np.arcsin(0.995 * np.sin(angle)))))


def refolded(rng: np.random.Generator) -> Shape:
    """Folds whose axes a second folding has bent."""
    first, phase = _folded(rng, 13, 140, shear=0.4), rng.uniform(0, 2 * np.pi)
    return Shape(_layers(lambda p: first(p + np.outer(np.sin(p[:, 1] / 35 + phase), [20, 0, 6]))))


def concentric(rng: np.random.Generator) -> Shape:
    """A plunging anticline whose beds keep their thickness."""
    across, plunge = _across(rng), rng.uniform(0, 0.15)
    return Shape(_layers(lambda p: np.hypot(across(p), p[:, 2] + 25 + plunge * (p[:, 1] - 100)) - 25))


def dome(rng: np.random.Generator) -> Shape:
    """A dome under beds that thicken to one side."""
    centre, radii, across = rng.uniform(80, 120, 2), rng.uniform(45, 70, 2), _across(rng)

    def height(p: np.ndarray) -> np.ndarray:
        uplift = 30 * np.exp(-(((p[:, :2] - centre) / radii) ** 2).sum(axis=1)) - 10
        return 60 + (p[:, 2] - 60 - uplift) / (1 + across(p) / 500)

    return Shape(_layers(height))


def rough(rng: np.random.Generator) -> Shape:
    """Gentle structure, with relief of its own on each contact."""
    trend, reliefs = _waves(rng, 100, 500, 1.5), [_waves(rng, 12, 200, 0.8) for _ in BASES]
    sizes = rng.uniform(0.3, 2.5, len(BASES))
    return Shape(lambda p: (p[:, 2] - 6 * trend(p))[:, None] - BASES - sizes * np.column_stack([f(p) for f in reliefs]))


def _fault(rng: np.random.Generator, dip: float, bend: float = 0) -> tuple[Field, np.ndarray]:
    """Distance into the hanging wall of a fault that dips roughly east, and the slip that gives 1 m of throw."""
    heading, dip = np.radians(rng.uniform(-15, 15)), np.radians(dip)
    east = np.array([np.cos(heading), np.sin(heading), 0])
    normal, slip = np.sin(dip) * east + [0, 0, np.cos(dip)], east / np.tan(dip) - [0, 0, 1]
    return lambda p: (p - BOX.mean(axis=0)) @ normal + bend * ((p[:, 1] - 100) / 100) ** 2, slip


def faulted(rng: np.random.Generator) -> Shape:
    """Folded beds and one normal fault with 12 m of throw."""
    beds, (wall, slip) = _folded(rng, 7, 190), _fault(rng, 62)
    return Shape(_layers(lambda p: beds(p - np.outer(12 * (wall(p) > 0), slip))), faults={"Main": wall})


def fault_network(rng: np.random.Generator) -> Shape:
    """A curved fault whose throw grows from 8 to 16 m northwards, and a cross fault of 7 m that ends on it."""
    beds, (main, slip) = _folded(rng, 4, 260), _fault(rng, 65, bend=14)

    def cross(p: np.ndarray) -> np.ndarray:
        return np.where(main(p) > 0, 0.94 * (p[:, 1] - 100) + 0.34 * (p[:, 2] - 60), np.nan)

    def height(p: np.ndarray) -> np.ndarray:
        return beds(p - np.outer((8 + p[:, 1] / 25) * (main(p) > 0), slip)) + 7 * (cross(p) > 0)

    settings = {"fault_settings": {"Cross": {"ends_on": ["Main"]}}}
    return Shape(_layers(height), settings, {"Main": main, "Cross": cross})


def fault_tip(rng: np.random.Generator) -> Shape:
    """A fault with 12 m of throw in the south, which dies out at y = 130."""
    beds, (wall, _) = _folded(rng, 4, 260), _fault(rng, 70)

    def height(p: np.ndarray) -> np.ndarray:
        return beds(p) + 12 * np.cos(np.pi / 2 * (p[:, 1] / 130).clip(0, 1)) ** 2 * (wall(p) > 0)

    faults: dict[str, Field] = {"Main": lambda p: np.where(p[:, 1] < 100, wall(p), np.nan)}
    return Shape(_layers(height), {"fault_settings": {"Main": {"tip": 35}}}, faults)


def _two_series(cover: Field, older: Field, settings: dict[str, Any]) -> Shape:
    return Shape(lambda p: np.column_stack([cover(p)[:, None] - [95, 78], older(p)[:, None] - [68, 50, 32]]), settings)


def unconformity(rng: np.random.Generator) -> Shape:
    """Folded beds, eroded and then covered."""
    return _two_series(_folded(rng, 3, 400), _folded(rng, 20, 150), {"unconformities": [UNITS[1]]})


def onlap(rng: np.random.Generator) -> Shape:
    """Flat beds that pinch out against the flanks of an older high."""
    return _two_series(lambda p: p[:, 2], _folded(rng, 20, 220), {"onlaps": [UNITS[2]]})


def intrusion(rng: np.random.Generator) -> Shape:
    """A closed, lobed ore body that cuts gently folded beds."""
    beds, lobes = _layers(_folded(rng, 6, 220)), _waves(rng, 60, 150, 1)
    centre, radii = BOX.mean(axis=0) + rng.uniform(-10, 10, 3), np.array([60, 42, 32]) * rng.uniform(0.85, 1.15, 3)

    def levels(p: np.ndarray) -> np.ndarray:
        return np.column_stack([40 * (1 + 0.07 * lobes(p) - np.linalg.norm((p - centre) / radii, axis=1)), beds(p)])

    return Shape(levels, {"stratigraphy": ["Ore", *UNITS], "intrusions": ["Ore"]})


def basin(rng: np.random.Generator) -> Shape:
    """Beds 300 times wider than deep."""
    small, scale = rough(rng), np.array([3000, 3000, 16])
    return Shape(lambda p: 16 * small.levels(p / scale), bounds=BOX * scale)


SHAPES: dict[str, Callable[[np.random.Generator], Shape]] = {
    shape.__name__: shape
    for shape in (
        *(fold, overturned, chevron, refolded, concentric, dome, rough, basin),
        *(faulted, fault_network, fault_tip, unconformity, onlap, intrusion),
    )
}
