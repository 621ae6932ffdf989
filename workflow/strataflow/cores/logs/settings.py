"""The `logs:` section of the config."""

import re
from pathlib import Path
from typing import Literal, Self, cast

from pydantic import Field, PositiveFloat, field_validator, model_validator

from strataflow.settings import FOOT, Settings

Layout = Literal["right_to_left", "left_to_right", "top_to_bottom", "bottom_to_top"]
Unit = Literal["m", "ft"]

METRES = {"m": 1.0, "ft": FOOT}
MOST_LANES = 100


class PhotoSettings(Settings):
    """Which photos there are, and what the user knows of them."""

    photos: Path
    columns: dict[str, str] = {}
    depth_unit: Unit = "m"  # where neither the table nor the file name gives one
    name_pattern: str | None = None
    lane_count: int | None = Field(None, ge=1, le=MOST_LANES)
    lanes: Path | None = None

    @field_validator("name_pattern")
    @classmethod
    def _names_depths(cls, pattern: str | None) -> str | None:
        try:
            if pattern and not re.compile(pattern).groupindex.keys() >= {"top", "base"}:
                raise ValueError("it needs the groups (?P<top>...) and (?P<base>...), and may have well and unit")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern


class BoxSettings(Settings):
    """How core lies in the boxes."""

    layout: Layout = Field(
        cast(Layout, None), validate_default=True
    )  # required; left out, the message lists the choices
    packing: Literal["auto", "fixed", "loose"] = "auto"
    lane_length_m: PositiveFloat | None = None
    core_width_cm: PositiveFloat | None = None

    @model_validator(mode="after")
    def _length_is_fixed(self) -> Self:
        if self.lane_length_m and self.packing == "loose":
            raise ValueError("`lane_length_m` is for fixed lanes. Remove it, or `packing: loose`")
        return self


class LogSettings(PhotoSettings, BoxSettings):
    classifier: str | None = None
    labels: Path | None = None
    weights: Path | None = None
    log_unit: Unit = "m"
    las_step: float = Field(0.01, ge=0.001)
    review_tiles: int = Field(300, ge=1, le=5000)

    def labels_folder(self, name: str) -> Path:
        """Where people keep the files that the review page of log `name` saves. The workflow only reads there."""
        return self.labels or Path("data/labels", name)
