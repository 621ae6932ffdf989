"""The `paper` section of the config."""

from pathlib import Path

from pydantic import Field, PositiveInt

from strataflow.settings import Settings


class PaperSettings(Settings):
    """Neither paper's data is public. Whoever has it names it here, in place of the synthetic stand-ins."""

    purcell: str | None = None  # a name under `models`, whose observations Hillier's Table 3 and Fig. 6 then use
    tiles: Path | None = None  # tiles labelled with BI, for Ayranci's tables
    seeds: PositiveInt = 10  # of each classifier
    scale: float = Field(1, ge=0.01, le=1)  # below 1, a quick trial with that share of the tetrahedra and epochs
