"""The keys of a model that say what to draw, measure and export."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from strataflow.settings import Settings
from strataflow.structure.inputs.settings import ColumnsByTable

Format = Literal["obj", "dxf", "tsurf", "parquet", "csv", "vtk", "omf"]
Inclination = Annotated[float, Field(ge=-90, le=90)]


def _distinct_corners(line: list[tuple[float, float]]) -> list[tuple[float, float]]:
    if len(line) < 2 or any(before == after for before, after in pairwise(line)):
        raise ValueError("a section needs two or more corners [x, y], each different from the one before")
    return line


class PlannedHole(Settings):
    """A hole goes down whichever sign its dip has."""

    collar: tuple[float, float] | tuple[float, float, float]  # without z, it is on the ground
    length: PositiveFloat
    azimuth: float = 0
    dip: Inclination = 90
    survey: list[tuple[PositiveFloat, float, Inclination]] = []  # depth, azimuth and dip further down a curved hole

    @model_validator(mode="after")
    def _check_survey(self) -> Self:
        if any(upper[0] >= lower[0] for upper, lower in pairwise(self.survey)):
            raise ValueError("the survey's depths must rise")
        if len({dip > 0 for dip in (self.dip, *(station[2] for station in self.survey)) if dip}) > 1:
            raise ValueError("give dip and the survey's dips the same sign: the hole goes down with either")
        return self


class ReviewSettings(Settings):
    withheld: Path | None = None  # contacts that the model never sees
    columns: ColumnsByTable = {}
    true_surfaces: Path | None = None  # a folder of UNIT.vtu
    sections: dict[str, Annotated[list[tuple[float, float]], AfterValidator(_distinct_corners)]] = {}
    section_corridor: PositiveFloat | None = None  # metres to either side from which data are projected
    exaggeration: PositiveFloat | None = None

    def truth(self) -> list[Path]:
        return [path for path in (self.withheld, self.true_surfaces) if path]


class ExportSettings(Settings):
    exports: list[Format] = []
    block_size: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = None


class ProductSettings(ReviewSettings, ExportSettings):
    planned_holes: dict[str, PlannedHole] = {}
