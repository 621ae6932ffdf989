"""The keys of a model that say what was observed."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, field_validator, model_validator

from strataflow.errors import listed, suggest
from strataflow.settings import Settings

Point = tuple[float, float, float]
PointTable = Literal["contacts", "orientations", "foliations", "lineations", "fold_axes", "units", "faults"]
ColumnsByTable = dict[
    Literal[PointTable, "withheld"], dict[str, str]
]  # for each table, its heading for a column of ours
HoleTable = Literal["collars", "surveys", "intervals", "wells"]
Facing = Literal["upright", "overturned", "unknown"]


class FaultSettings(Settings):
    """What is known of one fault, beyond its points. Whatever is left out is learned from the data."""

    throw: float | None = Field(
        None, ge=-1e6, le=1e6
    )  # metres by which the hanging wall is down; negative for a reverse fault
    cuts: list[str] | None = None  # units; the fault offsets their series and no other
    ends_on: list[str] = []  # faults that it does not cross
    tip: PositiveFloat | None = None  # metres beyond its outermost points at which it has died out
    dip: float | None = Field(None, gt=0, le=90)  # of a map trace, or of points that have none of their own
    dip_direction: float | None = None


class PlungeSettings(Settings):
    """One fold axis for the whole model, in degrees."""

    trend: float
    plunge: float = Field(ge=-90, le=90)


class DrillholeSettings(Settings):
    """Collars, with surveys and intervals if there are any; or one table of vertical wells."""

    collars: Path | None = None
    surveys: Path | None = None
    intervals: Path | None = None
    wells: Path | None = None
    columns: dict[HoleTable, dict[str, str]] = {}
    dip_down: Literal["negative", "positive"] | None = None  # needed only where the dips have both signs
    depths_in_feet: bool = False  # where the coordinates are in metres
    ignore_holes: list[str] = []
    ignore_units: list[str] = []  # logged names that are no unit, such as core loss
    placeholder: NonNegativeFloat = 0.02  # a bed thinner than this stands for a missing unit
    unit_points: NonNegativeInt = 1000  # the most that the intervals give

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if bool(self.wells) == bool(self.collars) or (self.wells and (self.surveys or self.intervals)):
            raise ValueError("give `collars`, with any `surveys` and `intervals`, or else `wells` alone")
        return self

    def sources(self) -> list[Path]:
        return _with_sidecars([self.collars, self.surveys, self.intervals, self.wells])


class InputSettings(Settings):
    contacts: Path | None = None
    orientations: Path | None = None
    foliations: Path | None = None  # planes without polarity
    lineations: Path | None = None
    fold_axes: Path | None = None
    plunge: PlungeSettings | None = None
    units: Path | None = None
    faults: Path | None = None
    fault_settings: dict[str, FaultSettings] = {}
    drillholes: DrillholeSettings | None = None
    dem: Path | None = None
    crs: str | None = None
    columns: ColumnsByTable = {}
    polarity_codes: dict[str, Facing] = {}
    vectors_point_to: Literal["younger", "older"] = "younger"
    stratigraphy: list[str] = []
    contacts_mark: Literal["base", "top"] | None = None
    unconformities: list[str] = []  # contacts that are erosion surfaces
    onlaps: list[str] = []  # contacts that younger beds end against, with nothing eroded
    intrusions: list[str] = []  # units that cut all older ones
    bounds: tuple[Point, Point] | None = None
    crop: bool = False  # whether to leave out what lies beyond the bounds, instead of stopping

    def sources(self) -> list[Path]:
        """Every file that ingesting reads."""
        planes = [self.orientations, self.foliations, self.lineations, self.fold_axes]
        holes = self.drillholes.sources() if self.drillholes else []
        return _with_sidecars([self.contacts, *planes, self.units, self.faults, self.dem]) + holes

    @field_validator("fault_settings", mode="before")
    @classmethod
    def _names_alone(cls, given: Any) -> Any:
        if isinstance(given, list):
            return {str(name): {} for name in given}
        return {name: fault or {} for name, fault in given.items()} if isinstance(given, dict) else given

    @field_validator("drillholes", mode="before")
    @classmethod
    def _one_table(cls, given: Any) -> Any:
        return {"wells": given} if isinstance(given, str | Path) else given

    @model_validator(mode="after")
    def _agree(self) -> Self:
        problems = self._unit_problems() + self._fault_problems()
        if not self.contacts_mark and (self.contacts or self.unconformities or self.onlaps):
            problems.append(
                "contacts_mark is required: does a contact bear the name of the unit whose `base` or `top` it is?"
            )
        if self.bounds and any(low >= high for low, high in zip(*self.bounds, strict=True)):
            problems.append("bounds are the lowest corner and then the highest: [[x, y, z], [x, y, z]].")
        if self.plunge and self.fold_axes:
            problems.append("give `plunge` or `fold_axes`, not both.")
        if problems:
            raise ValueError(" Also, ".join(problems))
        return self

    def _unit_problems(self) -> list[str]:
        named = {"unconformities": self.unconformities, "onlaps": self.onlaps, "intrusions": self.intrusions}
        problems = [
            f"'{unit}' is given twice in {where}."
            for where, units in {"stratigraphy": self.stratigraphy, listed(named): chain(*named.values())}.items()
            for unit, count in Counter(units).items()
            if count > 1
        ]
        named |= {f"fault_settings.{name}.cuts": fault.cuts or [] for name, fault in self.fault_settings.items()}
        return problems + [
            f"{key}: '{unit}' is not in the stratigraphy.{suggest(unit, self.stratigraphy)}"
            for key, units in named.items()
            for unit in units
            if self.stratigraphy and unit not in self.stratigraphy
        ]

    def _fault_problems(self) -> list[str]:
        faults = self.fault_settings
        problems = [f"'{name}' names both a fault and a unit." for name in faults if name in self.stratigraphy]
        try:
            TopologicalSorter({name: fault.ends_on for name, fault in faults.items()}).prepare()
        except CycleError as error:
            problems.append(f"ends_on goes round in a circle: {' ends on '.join(error.args[1][::-1])}.")
        return problems


def _with_sidecars(paths: list[Path | None]) -> list[Path]:
    """The paths that are given, and the files in which a shapefile keeps its attributes and CRS."""
    given = [path for path in paths if path]
    suffixes = (".dbf", ".prj", ".cpg", ".DBF", ".PRJ", ".CPG")
    sidecars = [path.with_suffix(suffix) for path in given if path.suffix.lower() == ".shp" for suffix in suffixes]
    return given + [path for path in sidecars if path.exists()]
