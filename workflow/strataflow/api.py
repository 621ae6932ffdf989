"""For notebooks and scripts: the workflow's own steps, without Snakemake or a project folder."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from strataflow.config import parse_settings
from strataflow.cores.classifier import load_classifier
from strataflow.cores.images import open_image
from strataflow.cores.tiles import cut_tile
from strataflow.structure.settings import ModelSettings

if TYPE_CHECKING:
    from strataflow.structure.products.model import Model

_TILES_AT_ONCE = 64


def _step(name: str) -> Any:
    return import_module(f"strataflow.steps.structure.{name}").main


def fit_model(**settings: Any) -> "Model":
    """Train a 3D model. The keywords are those of a model in the config, and a table may be a DataFrame."""
    from strataflow.structure.products.model import Model

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for key, table in settings.items():
            if isinstance(table, pd.DataFrame):
                settings[key] = folder / f"{key}.parquet"
                table.to_parquet(settings[key], index=False)
        model = parse_settings(ModelSettings, settings, "fit_model")
        observed, mesh, graph, trained, surfaces = (
            folder / name for name in ("observations", "mesh", "graph", "model", "surfaces")
        )
        _step("ingest")(observed, settings=model)
        _step("mesh")(observed, mesh, settings=model.mesh)
        _step("graph")(mesh, graph, cotangent=model.method == "gnn")
        records = (folder / name for name in ("network", "losses", "training"))
        _step(f"train_{model.method}")(observed, mesh, graph, trained, *records, **model.training())
        _step("surfaces")(observed, trained, surfaces, folder / "model.vtu", folder / "geology")
        return Model.load(observed, trained, surfaces)


def classify_tiles(
    classifier: str | Path, tiles: Iterable[str | Path], weights: str | Path | None = None
) -> pd.DataFrame:
    """One row a picture: `path`, `predicted`, `p_CLASS` for each class, and whether it is `unfamiliar`.

    `classifier` is a classifier.safetensors. `weights` are its backbone's; without them, the hub's are used.
    """
    trained, paths = load_classifier(classifier, Path(weights) if weights else None), list(map(str, tiles))
    probabilities, unfamiliar = np.empty((len(paths), len(trained.classes))), np.empty(len(paths), bool)
    for start in range(0, len(paths), _TILES_AT_ONCE):
        rows = slice(start, start + _TILES_AT_ONCE)
        calls = trained.predict(np.stack([cut_tile(open_image(path)) for path in paths[rows]]))
        probabilities[rows], unfamiliar[rows] = calls.probabilities, calls.unfamiliar
    table = pd.DataFrame({"path": paths, "predicted": np.take(trained.classes, probabilities.argmax(axis=1))})
    table[[f"p_{name}" for name in trained.classes]] = probabilities
    return table.assign(unfamiliar=unfamiliar)
