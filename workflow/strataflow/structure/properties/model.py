"""A property's classes on every node of a model, and a check on holes withheld from a second fit."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import softmax

from strataflow.checkpoints import Checkpoint
from strataflow.errors import InputError, listed
from strataflow.structure.gnn.settings import TrainingSettings
from strataflow.structure.graph import Graph
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import XYZ
from strataflow.structure.products.sampling import Sampler
from strataflow.structure.properties.network import class_probabilities, property_features

logger = logging.getLogger(__name__)


def withheld_rows(samples: pd.DataFrame, share: float, seed: int) -> np.ndarray:
    """True for the samples of a random `share` of the holes. Points that name no hole go by their place on the map."""
    places = samples.groupby(["x", "y"]).ngroup().astype(str)
    holes, names = pd.factorize(("hole " + samples.hole).where(samples.hole != "", places), sort=True)
    count = min(int(np.ceil(share * len(names))), len(names) - 1)
    return np.isin(holes, np.random.default_rng(seed).permutation(len(names))[:count])


def compare_with_nearest(kept: pd.DataFrame, withheld: pd.DataFrame, probabilities: np.ndarray) -> dict[str, Any]:
    """How often `probabilities` (withheld, classes) are right, beside the class of the nearest kept sample."""
    truth, known = withheld.value.cat.codes.to_numpy(), kept.value.cat.codes.to_numpy()
    nearest = known[KDTree(kept[XYZ]).query(withheld[XYZ])[1]]
    figures = {
        "accuracy": probabilities.argmax(axis=1) == truth,
        "nearest_neighbour_accuracy": nearest == truth,
    }
    means = {name: float(np.average(values, weights=withheld.weight)) for name, values in figures.items()}
    return {"holes": sorted(set(withheld.hole) - {""}), "samples": len(withheld), **means}


def softened(probabilities: np.ndarray, distances: np.ndarray, reach: float) -> np.ndarray:
    """Less sure away from the samples: the logits are halved at a distance of `reach`. The likeliest class stays."""
    return softmax(np.log(probabilities.clip(1e-30)) / (1 + distances / reach)[:, None], axis=1).astype(np.float32)


def fit_reach(kept: pd.DataFrame, withheld: pd.DataFrame, probabilities: np.ndarray) -> float:
    """The reach, in metres, at which the softened `probabilities` give the withheld classes most likelihood."""
    distances = KDTree(kept[XYZ]).query(withheld[XYZ])[0]
    observed = np.arange(len(withheld)), withheld.value.cat.codes
    reaches = max(distances.mean(), 1e-6) * np.geomspace(0.1, 100, 31)
    chances = (softened(probabilities, distances, reach)[observed] for reach in reaches)
    return float(reaches[np.argmax([withheld.weight @ np.log(chance + 1e-30) for chance in chances])])


def model_property(
    mesh: Mesh,
    samples: pd.DataFrame,
    settings: TrainingSettings,
    check: float,
    seed: int,
    checkpoints: Sequence[Checkpoint | None] = (None, None),
) -> tuple[np.ndarray, dict[str, Any]]:
    """Probabilities (nodes, classes) on a `layered_mesh`, from all `samples`, and figures.

    `samples` has x, y, z, hole, weight, source and a categorical value. A second fit withholds `check` of the holes.
    Each fit has one of the `checkpoints`.
    """
    at = Sampler(mesh).matrix(samples[XYZ].to_numpy())
    inside = np.diff(at.indptr) > 0
    if not inside.any():
        raise InputError(f"Every sample lies outside the model's bounds: {listed(samples.source.unique(), 3)}")
    if not inside.all():
        logger.warning(
            "Samples outside the model's bounds are left out: %s", listed(samples.source[~inside].unique(), 5)
        )
    samples, at = samples[inside], at[inside]
    graph = Graph.of(mesh, cotangent=settings.convolution == "mean")
    features = property_features(graph, mesh.values["height"], at @ mesh.values["height"])
    probabilities = class_probabilities(graph, features, samples, at, settings, seed, checkpoints[0])
    fitted = (at @ probabilities).argmax(axis=1) == samples.value.cat.codes
    metrics: dict[str, Any] = {
        "classes": list(samples.value.cat.categories),
        "samples": len(samples),
        "samples_outside": int((~inside).sum()),
        "fitted_accuracy": float(np.average(fitted, weights=samples.weight)),
    }
    withheld = withheld_rows(samples, check, seed)
    if withheld.any():
        trial = class_probabilities(graph, features, samples[~withheld], at[~withheld], settings, seed, checkpoints[1])
        outcome = samples[~withheld], samples[withheld], at[withheld] @ trial
        metrics |= {"withheld": compare_with_nearest(*outcome), "reach": fit_reach(*outcome)}
        probabilities = softened(probabilities, KDTree(samples[XYZ]).query(mesh.points)[0], metrics["reach"])
    return probabilities, metrics
