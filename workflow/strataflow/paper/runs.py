"""The models and classifiers behind the papers' tables, as entries like any in a config."""

from typing import Any

from strataflow.config import CONFIG_FILE, Config
from strataflow.cores.settings import SCHEMES, ClassifierSettings
from strataflow.errors import InputError, suggest
from strataflow.layout import WORK
from strataflow.structure.inputs.settings import InputSettings
from strataflow.structure.settings import ModelSettings

PREFIX = "paper@"  # no user's name has an @
STAND_INS = WORK / "paper/stand_ins"
RECIPES = ("paper", "default")

# The stand-ins' units and far corners, in metres.
SITES = {
    "fold": (list("FEDCBA"), (200, 200, 120)),
    "overturned": (list("FEDCBA"), (200, 200, 120)),
    "purcell": (list("GFEDCBA"), (10_000, 10_000, 4_000)),
}
TETRAHEDRA = {"fold": 239_784, "overturned": 239_784, "purcell": 555_396}
NETWORKS: dict[str, dict[str, Any]] = {
    "fold": {"epochs": 300},
    "overturned": {"epochs": 150},
    "purcell": {"epochs": 150, "convolution": "mixture", "kernels": 1},
}
# By the panels of Fig. 8. The text says what each one varies; the widths, and the kernels of g, are ours.
VARIANTS: dict[str, dict[str, Any]] = {
    "b": {},
    "c": {"edge_weights": "unit"},
    "d": {"width": 16},
    "e": {"width": 256},
    "f": {"convolution": "mixture"},
    "g": {"convolution": "mixture", "kernels": 2},
    "h": {"convolution": "mixture", "width": 16},
    "i": {"convolution": "mixture", "width": 256},
}


def run_name(case: str, kind: str) -> str:
    """`kind` is a recipe, or a panel of Fig. 8."""
    return f"{PREFIX}{case}-{kind}"


def _observed(config: Config, case: str) -> dict[str, Any]:
    if case == "purcell" and (name := config.paper.purcell):
        if name not in config.models:
            raise InputError(f"{CONFIG_FILE}: paper.purcell: there is no model '{name}'.{suggest(name, config.models)}")
        return config.models[name].part(InputSettings).model_dump()
    units, corner = SITES[case]
    tables = ["contacts", "orientations"] + ["units"] * (case == "fold")
    paths = {table: STAND_INS / case / f"{table}.csv" for table in tables}
    return paths | {"stratigraphy": units, "contacts_mark": "base", "bounds": [(0, 0, 0), corner]}


def paper_models(config: Config) -> dict[str, ModelSettings]:
    scale, models = config.paper.scale, {}
    for case in SITES:
        common = _observed(config, case) | {"mesh": {"tetrahedra": round(scale * TETRAHEDRA[case])}}
        network = NETWORKS[case] | {"epochs": round(scale * NETWORKS[case]["epochs"])}
        for kind, changes in (VARIANTS if case == "overturned" else {"paper": {}}).items():
            entry = common | {"recipe": "paper", "gnn": network | changes}
            models[run_name(case, kind)] = ModelSettings.model_validate(entry)
        models[run_name(case, "default")] = ModelSettings.model_validate(common)
    return models


def paper_classifiers(config: Config) -> dict[str, ClassifierSettings]:
    """Both experiments by both recipes, with the paper's random 80/20 split."""
    paper = config.paper
    common = {
        "tiles": paper.tiles or STAND_INS / "cores/tiles.csv",
        "demonstration": not paper.tiles,
        "split": {"by": "random", "test": 0.2},
        "repeats": paper.seeds,
    }
    return {
        run_name(scheme, recipe): ClassifierSettings.model_validate(common | {"classes": scheme, "recipe": recipe})
        for scheme in SCHEMES
        for recipe in RECIPES
    }
