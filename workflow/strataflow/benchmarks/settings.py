"""The `benchmark` section of the config."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveFloat

from strataflow.settings import Settings

Tool = Literal["strataflow", "gempy", "loopstructural", "spline"]


class CaseSettings(Settings):
    # Synthetic shapes, each perhaps with a survey after a space (see cases.py); and claudius, which is real.
    cases: list[str] = ["fold", "overturned", "dome noisy", "faulted", "unconformity", "claudius"]
    folders: list[Path] = []  # projects of one model with a holdout.csv, or folders of such projects


class BenchmarkSettings(CaseSettings):
    tools: list[Tool] = ["strataflow", "gempy", "loopstructural", "spline"]
    patience: PositiveFloat = 600  # seconds after which a tool is stopped
