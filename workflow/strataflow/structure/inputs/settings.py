"""The keys of a model that say what was observed."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveFloat

from strataflow.settings import Settings

Point = tuple[float, float, float]


class FaultSettings(Settings):
    """What is known of one fault, beyond its points. Whatever is left out is learned from the data."""

    throw: float | None = None  # metres by which the hanging wall is down; negative for a reverse fault
    cuts: list[str] | None = None  # units; the fault offsets their series and no other
    ends_on: list[str] = []  # faults that it does not cross
    tip: PositiveFloat | None = None  # metres beyond its outermost points at which it has died out


class InputSettings(Settings):
    contacts: Path | None = None
    orientations: Path | None = None
    units: Path | None = None
    faults: Path | None = None
    fault_settings: dict[str, FaultSettings] = {}
    stratigraphy: list[str] = []
    contacts_mark: Literal["base", "top"] | None = None
    unconformities: list[str] = []  # contacts that are erosion surfaces
    onlaps: list[str] = []  # contacts that younger beds end against, with nothing eroded
    intrusions: list[str] = []  # units that cut all older ones
    bounds: tuple[Point, Point] | None = None

    def sources(self) -> list[Path]:
        """Every file that ingesting reads."""
        return [path for path in (self.contacts, self.orientations, self.units, self.faults) if path]
