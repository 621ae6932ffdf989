"""The `classifiers:` section of the config."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from strataflow.settings import Settings

BackboneName = Literal["dinov2", "vgg16"]
Scheme = Literal["two_class", "three_class"]
Fraction = Annotated[float, Field(ge=0, lt=1)]

NOT_CORE = "not core"  # a label that any set of classes accepts

# Each class of the paper's two experiments, with the highest bioturbation index in it.
SCHEMES: dict[str, dict[str, int]] = {
    "two_class": {"BI 0": 0, "BI 1-6": 6},
    "three_class": {"BI 0": 0, "BI 1-2": 2, "BI 3-6": 6},
}


def names_of(classes: str | Sequence[str] | None) -> list[str]:
    """The classes of a scheme, or those listed."""
    return list(SCHEMES[classes] if isinstance(classes, str) else classes or [])


class TileSource(Settings):
    """Labelled pictures: a folder of class folders, a table of tiles, or a table of strips with their `depth_log`."""

    path: Path
    depth_log: Path | None = None
    depth_log_columns: dict[str, str] = {}
    depth_unit: Literal["m", "ft"] = "m"  # for rows of the strips and their log that name none
    pixels_per_cm: PositiveFloat | None = None  # if given, each picture is cut into tiles of `tile_cm`
    columns: dict[str, str] = {}

    @model_validator(mode="after")
    def _strips_have_depths(self) -> Self:
        if self.depth_log and (self.pixels_per_cm or self.path.is_dir()):
            raise ValueError("with a `depth_log`, `path` is a table of strips, whose depths give their scale")
        return self


def _source_list(given: Any) -> Any:
    sources = given if isinstance(given, list | tuple) else [given]
    return [source if isinstance(source, Mapping | TileSource) else {"path": source} for source in sources]


def _scheme_or_names(given: Any) -> Any:
    if isinstance(given, str) and given not in SCHEMES:
        raise ValueError(f"expected {', '.join(SCHEMES)}, or a list of names")
    return given


class SplitSettings(Settings):
    by: Literal["well", "random"] = "well"
    test: Fraction = 0.2
    validation: Fraction = 0.2  # of what is left for training
    seed: NonNegativeInt = 0


class FineTuning(Settings):
    """How VGG-16's last block and dense layers are trained. The paper gives none of these."""

    epochs: PositiveInt = 10
    patience: PositiveInt = 3
    learning_rate: PositiveFloat = 1e-4
    batch_size: PositiveInt = 32
    dense_width: PositiveInt = 256
    dropout: Fraction = 0.5


class ClassifierSettings(Settings):
    recipes = {"paper": {"backbone": "vgg16"}}

    recipe: Literal["default", "paper"] = "default"
    tiles: Annotated[list[TileSource], BeforeValidator(_source_list)] = []
    file: Path | None = None
    classes: Annotated[Scheme | list[str] | None, BeforeValidator(_scheme_or_names)] = None
    tile_cm: PositiveFloat = 6.0
    demonstration: bool = False
    split: SplitSettings = SplitSettings()
    seed: NonNegativeInt = 0
    repeats: PositiveInt = 1
    backbone: BackboneName = "dinov2"
    weights: Path | None = None
    colour: Literal["auto", "always", "never"] = "auto"
    fine_tuning: FineTuning = FineTuning()

    @model_validator(mode="after")
    def _trained_or_given(self) -> Self:
        if self.file and self.tiles:
            raise ValueError("give `tiles` to train a classifier, or `file` to use a trained one, not both")
        if len({name.casefold() for name in self.class_names}) < len(self.class_names):
            raise ValueError("`classes` names a class twice")
        return self

    @property
    def split_used(self) -> SplitSettings:
        """Only fine-tuning needs a validation set: the default head cross-validates over its training wells."""
        return self.split if self.backbone == "vgg16" else self.split.model_copy(update={"validation": 0})

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.repeats)

    @property
    def class_names(self) -> list[str]:
        """The classes that the config states, in order; empty if they are left to the labels."""
        return names_of(self.classes)
