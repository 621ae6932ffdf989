"""Read and check what the config asks for. None of it needs the trained model, so mistakes show early."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyvista as pv

from strataflow.errors import InputError, gathered, suggest
from strataflow.files import file_name, visible_files
from strataflow.headers import Headings
from strataflow.structure.inputs.reading import read_contacts
from strataflow.structure.inputs.site import Site
from strataflow.structure.observations import Observations
from strataflow.structure.products.exports import check_exports
from strataflow.structure.products.lines import hole_path, points_along
from strataflow.structure.products.model import read_surfaces
from strataflow.structure.products.settings import ProductSettings, ReviewSettings


def read_withheld(settings: ReviewSettings, observations: Observations, dem: Path | None) -> pd.DataFrame | None:
    site, mapping = Site(observations.crs, dem), Headings(settings.columns.get("withheld"), "columns", "withheld")
    return read_contacts(settings.withheld, observations.stratigraphy, site, mapping) if settings.withheld else None


def read_true_surfaces(folder: Path, observations: Observations) -> dict[str, pv.PolyData]:
    names = {f"{file_name(contact.name)}.vtu": contact.name for contact in observations.stratigraphy.contacts}
    files = [path for path in visible_files(folder) if path.suffix == ".vtu" and path.parent == folder]
    if strangers := [path for path in files if path.name not in names]:
        raise InputError(*(f"{path}: no contact has this name.{suggest(path.name, names)}" for path in strangers))
    if not files:
        raise InputError(f"{folder}: true_surfaces must be a folder of files named UNIT.vtu")
    surfaces = read_surfaces(folder, names.values())
    if empty := [path for path in files if names[path.name] not in surfaces]:
        raise InputError(*(f"{path}: holds no triangles that can be read" for path in empty))
    return surfaces


def check_requests(settings: ProductSettings, observations: Observations, dem: Path | None = None) -> None:
    """Raise one InputError that names every problem."""
    paths = {f"sections.{name}": points_along(np.array(line))[1] for name, line in settings.sections.items()}
    paths |= {
        f"planned_holes.{name}": hole_path(hole, observations)[1] for name, hole in settings.planned_holes.items()
    }
    problems = []
    for key, points in paths.items():
        low, high = observations.bounds[:, : points.shape[1]]
        if not ((low <= points) & (points <= high)).all(axis=1).any():
            problems.append(f"{key}: it misses the model, which spans {low.tolist()} to {high.tolist()}")
    with gathered(problems):
        check_exports(observations.bounds, settings)
    with gathered(problems):
        read_withheld(settings, observations, dem)
    with gathered(problems):
        if settings.true_surfaces:
            read_true_surfaces(settings.true_surfaces, observations)
    if problems:
        raise InputError(*problems)
