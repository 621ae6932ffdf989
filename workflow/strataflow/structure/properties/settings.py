"""A model's `properties`."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from strataflow.settings import Settings
from strataflow.structure.gnn.settings import TrainingSettings


class PropertyNetwork(TrainingSettings):
    """A small rock-unit network. Unlike the mean, the mixture reads a node's own features, so thin beds stay sharp."""

    convolution: Literal["mean", "mixture"] = "mixture"
    depth: int = Field(2, ge=1, le=16)
    width: int = Field(32, ge=1, le=2048)
    epochs: PositiveInt = 200
    learning_rate: PositiveFloat = 0.03
    l2: NonNegativeFloat = 0.002
    dropout: float = Field(0.2, ge=0, lt=1)


class PropertySource(Settings):
    log: str | None = None  # a name under `logs`, whose wells are the model's drill holes
    points: Path | None = None  # x, y, z, value [, hole]
    intervals: Path | None = None  # hole, from, to, value
    columns: dict[str, str] = {}

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.log, self.points, self.intervals)) != 1:
            raise ValueError("give one of `log`, `points` and `intervals`")
        return self

    def sources(self) -> list[Path]:
        return [path for path in (self.points, self.intervals) if path]


class PropertySettings(PropertySource):
    gnn: PropertyNetwork = PropertyNetwork()
    tetrahedra: int = Field(240_000, ge=500, le=5_000_000)
    check: float = Field(0.25, ge=0, le=0.5)  # the share of holes that a second, trial fit withholds; 0 for none
