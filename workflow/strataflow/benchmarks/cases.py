"""Structural cases to compare on: projects of one model, with withheld contacts in holdout.csv."""

import shutil
from collections.abc import Iterator
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyvista as pv

from strataflow.benchmarks.settings import CaseSettings
from strataflow.config import CONFIG_FILE, load_config
from strataflow.errors import InputError, listed
from strataflow.structure.bands import share_in_band
from strataflow.structure.inputs.reading import read_contacts, read_observations
from strataflow.structure.observations import XYZ, Observations
from strataflow.structure.shapes import SHAPES
from strataflow.structure.synthetic import Survey, write_case, write_config
from strataflow.structure.validation import errors
from strataflow.tables import write_csv

SURVEYS = {
    "": Survey(),
    "noisy": Survey(contact_noise=0.5, dip_noise=5),
    "holes": Survey(holes=20, dips=0, units=0),
    "dense": Survey(contacts=4000, contact_noise=0.1, dip_noise=2),
}
SEED = 11  # not one on which the method was designed


def _write_claudius(folder: Path) -> None:
    """Seismic picks by Guillaume Caumon, from WesternGeco's survey, courtesy of Geoscience Australia."""
    from LoopStructural.datasets import load_claudius

    table, bounds = load_claudius()
    table = table.rename(columns=str.lower).sample(frac=1, random_state=SEED)
    picks, dips = table.dropna(subset="val"), table.dropna(subset="nx")[:25]
    youngest_first = picks.groupby("val").z.mean().sort_values(ascending=False).index
    picks = picks.assign(unit=picks.val.map(dict(zip(youngest_first, "ABCD", strict=True))))[[*XYZ, "unit"]]
    turn = picks.groupby("unit").cumcount()
    (folder / "data").mkdir(parents=True)
    write_csv(picks[turn < 80], folder / "data/contacts.csv")
    write_csv(picks[turn.between(80, 579)], folder / "holdout.csv")
    write_csv(dips[XYZ].join(dips[["nx", "ny", "nz"]].mul(np.sign(dips.nz), axis=0)), folder / "data/orientations.csv")
    corners = np.array([np.minimum(bounds[0], table[XYZ].min()), np.maximum(bounds[1], table[XYZ].max())])
    model = {key: f"data/{key}.csv" for key in ("contacts", "orientations")}
    order = {"stratigraphy": [*"ABCD", "Basement"], "contacts_mark": "base", "bounds": corners.tolist()}
    write_config(folder, {"claudius": model | order})


def write_cases(settings: CaseSettings, scratch: Path) -> Iterator[tuple[str, Path]]:
    """Each case's name, and a fresh copy of it. Claudius comes with LoopStructural, and is left out without it."""
    for name in settings.cases:
        shape, _, survey = name.partition(" ")
        folder = scratch / name
        if name == "claudius":
            if not find_spec("LoopStructural"):
                continue
            _write_claudius(folder)
        elif shape in SHAPES and survey in SURVEYS:
            write_config(folder, {shape: write_case(folder, shape, SURVEYS[survey], SEED)})
        else:
            raise InputError(f"benchmark.cases: '{name}' is not one of {listed(SHAPES, 20)}, then {listed(SURVEYS)}.")
        yield name, folder
    for number, given in enumerate(settings.folders):
        found = [path.parent for path in sorted([*given.glob("holdout.csv"), *given.glob("*/holdout.csv")])]
        if not found or not all((case / CONFIG_FILE).exists() for case in found):
            raise InputError(f"benchmark.folders: {given} must hold projects, each with a holdout.csv.")
        for case in found:
            folder, skipped = scratch / str(number) / case.name, shutil.ignore_patterns("work", "results", ".*")
            yield (
                f"{given.name}/{case.name}",
                shutil.copytree(case, folder, ignore=skipped, copy_function=shutil.copyfile),
            )


def read_case(folder: Path) -> tuple[Observations, pd.DataFrame]:
    """The observations, and the withheld contacts."""
    with chdir(folder):
        (model,) = load_config().models.values()
        observations = read_observations(model)
        return observations, read_contacts(Path("holdout.csv"), observations.stratigraphy).assign(group="")


def score(withheld: pd.DataFrame, surfaces: dict[str, pv.PolyData], observations: Observations) -> dict[str, float]:
    """A contact whose surface is missing counts as half the model's least width away."""
    table = errors(withheld, surfaces, observations)
    figures = {"error_m": table.distance_m.fillna(np.ptp(observations.bounds, axis=0).min() / 2).mean()}
    if table.spread_m.notna().any():  # a missing surface counts as a miss
        figures["within_90_band"] = share_in_band(table.distance_m, table.spread_m.fillna(0))
    return figures
