"""What every section of the config has in common: strict keys, and recipes as named sets of settings."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from strataflow.errors import suggest

FOOT = 0.3048  # metres

Part = TypeVar("Part", bound="Settings")


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w .-]*\w)?", name):
        raise ValueError(
            "a name becomes a folder or file, so use letters, digits and _, with spaces, dots or - between them"
        )
    return name


Name = Annotated[str, AfterValidator(_folder_name)]


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `overrides` laid over it, section by section."""
    result = dict(base)
    for key, value in overrides.items():
        both_sections = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both_sections else value
    return result


class Settings(BaseModel):
    """A frozen section of the config. A key left empty keeps its default.

    A section with a `recipe` field lists in `recipes` what each recipe changes; the user's own keys win.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
    recipes: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    @model_validator(mode="before")
    @classmethod
    def _apply_recipe(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        if unknown := [key for key in given if key not in cls.model_fields]:
            raise ValueError(
                " Also, ".join(f"unknown key '{key}'.{suggest(str(key), cls.model_fields)}" for key in unknown)
            )
        filled = {key: value for key, value in given.items() if value is not None}
        return merged(cls.recipes.get(str(filled.get("recipe", "default")), {}), filled)

    def part(self, kind: type[Part]) -> Part:
        """The keys that one of this class's bases declares: the slice that a rule needs."""
        return kind.model_validate(self.model_dump(include=set(kind.model_fields)))
