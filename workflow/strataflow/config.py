"""Read and validate a project's `config/config.yaml`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import yaml
from pydantic import ValidationError, model_validator

from strataflow.benchmarks.settings import BenchmarkSettings
from strataflow.cores.logs.settings import LogSettings
from strataflow.cores.settings import ClassifierSettings
from strataflow.errors import InputError, suggest
from strataflow.paper.settings import PaperSettings
from strataflow.settings import Name, Settings, merged
from strataflow.structure.settings import ModelSettings

CONFIG_FILE = Path("config/config.yaml")
Section = TypeVar("Section", bound=Settings)


class Config(Settings):
    """A whole project. Every section is optional."""

    models: dict[Name, ModelSettings] = {}
    classifiers: dict[Name, ClassifierSettings] = {}
    logs: dict[Name, LogSettings] = {}
    benchmark: BenchmarkSettings = BenchmarkSettings()
    paper: PaperSettings = PaperSettings()
    request_gpus: bool = False  # whether jobs on a cluster ask for a GPU, where they can use one

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        groups: dict[str, Iterable[str]] = {"models": self.models, "classifiers": self.classifiers, "logs": self.logs}
        for name, model in self.models.items():
            for key in ("stratigraphy", "fault_settings", "sections", "planned_holes", "properties"):
                groups[f"models.{name}.{key}"] = getattr(model, key)
        for where, names in groups.items():
            first: dict[str, str] = {}
            for name in names:
                if (other := first.setdefault(name.casefold(), name)) != name:
                    raise ValueError(
                        f"{where}: '{other}' and '{name}' differ only in case, and on many disks would share a file"
                    )
        return self

    @model_validator(mode="after")
    def _classifiers_exist(self) -> Self:
        for name, log in self.logs.items():
            if log.classifier and log.classifier not in self.classifiers:
                hint = suggest(log.classifier, self.classifiers)
                raise ValueError(f"logs.{name}.classifier: there is no '{log.classifier}' under `classifiers`.{hint}")
        return self


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as typed, so that units named 007, 1.10 or No keep their names; pydantic converts numbers."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def parse_settings(kind: type[Section], given: Mapping[str, Any], origin: str) -> Section:
    """Validate settings that are already in memory; each mistake becomes one line, which begins with `origin`."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        lines = [
            ": ".join(filter(None, [origin, ".".join(map(str, problem["loc"])), problem["msg"]]))
            for problem in error.errors()
        ]
        raise InputError(*(line.replace("Value error, ", "").replace(".[key]", "") for line in lines)) from None


def parse_config(sections: Mapping[str, Any]) -> Config:
    return parse_settings(Config, sections, str(CONFIG_FILE))


def read_sections() -> dict[str, Any]:
    """The config of the project in the current folder, as typed."""
    if not CONFIG_FILE.is_file():
        raise InputError(f"{CONFIG_FILE} is not in this folder. `strataflow init DIR` starts a project.")
    try:
        sections = yaml.load(CONFIG_FILE.read_bytes(), _TextLoader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{CONFIG_FILE}: {' '.join(str(error).split())}") from None
    if not isinstance(sections, dict):
        raise InputError(f"{CONFIG_FILE}: expected sections such as `models:`")
    return sections


def load_config(overrides: Mapping[str, Any] | None = None) -> Config:
    """The project's config, with Snakemake's `--config` and `--configfile` laid over it. Those alone will do."""
    sections = {} if overrides and not CONFIG_FILE.is_file() else read_sections()
    return parse_config(merged(sections, overrides or {}))
