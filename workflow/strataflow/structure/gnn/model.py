"""From observations on a graph to a model: train the networks, then read fields, contacts and units from them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from strataflow.checkpoints import Checkpoint, as_arrays
from strataflow.device import seed_everything, training_device
from strataflow.errors import InputError
from strataflow.structure.constraints import Constraints
from strataflow.structure.gnn.objective import Networks, Objective
from strataflow.structure.gnn.series import iso_values
from strataflow.structure.gnn.settings import NetworkSettings
from strataflow.structure.gnn.training import evaluate, fit
from strataflow.structure.graph import Graph
from strataflow.structure.stratigraphy import Stratigraphy

_GROUPS = {"contacts": ["contact"], "directions": ["series", "kind"], "units": ["unit"]}


@dataclass(frozen=True)
class Trained:
    values: dict[str, np.ndarray]  # on the nodes, as Mesh describes them
    weights: dict[str, np.ndarray]
    losses: pd.DataFrame  # one row an epoch
    metrics: dict[str, Any]


def hold_out(constraints: Constraints, share: float, seed: int) -> tuple[Constraints, Constraints]:
    """Training and validation rows: a `share` of each contact, unit and kind of direction, and at least one of two."""
    rng = np.random.default_rng(seed)
    training: dict[str, Any] = {}
    validation: dict[str, Any] = {"plunge": None}
    for name, keys in _GROUPS.items():
        table = getattr(constraints, name)
        groups = table.sample(frac=1, random_state=rng).groupby(keys)
        sizes = groups.node.transform("size")
        held = (groups.cumcount() < np.minimum(np.ceil(share * sizes), sizes - 1)).sort_index().to_numpy(bool)
        training[name], validation[name] = table[~held], table[held]
    if not any(len(validation[name]) for name in _GROUPS):
        raise InputError("There are too few observations to hold any out. Set `gnn.validation` to 0.")
    return replace(constraints, **training), replace(constraints, **validation)


def levels_of_logits(logits: np.ndarray, stratigraphy: Stratigraphy) -> np.ndarray:
    """Levels (nodes, contacts) that are zero where the likeliest unit changes. Unsampled units have logits of -inf."""
    levels = np.full((len(logits), len(stratigraphy.contacts)), np.nan, logits.dtype)
    known = np.isfinite(logits[0])
    beds: list[int] = []  # the younger beds, up to the erosion surface that cuts this contact
    for index, contact in enumerate(stratigraphy.contacts):
        if known[index] and known[index + 1 :].any():
            inside = [index] if contact.kind == "intrusion" else [*beds, index]
            levels[:, index] = logits[:, inside].max(axis=1) - logits[:, index + 1 :].max(axis=1)
        if contact.kind != "intrusion":
            beds = [] if contact.kind == "erosion" else [*beds, index]
    return levels


def node_values(
    constraints: Constraints, fields: np.ndarray | None, logits: np.ndarray | None
) -> dict[str, np.ndarray]:
    """A contact comes from its field if it has points, and otherwise from the units on its two sides.

    Units come from the rock-unit network, unless the contacts prove a unit that it has never seen.
    """
    order, values = constraints.stratigraphy, iso_values(constraints)
    sampled = np.isin(np.arange(len(order.units)), constraints.units.unit)
    mapped = np.flatnonzero(~np.isnan(values))
    levels = np.full(len(values), np.nan)
    if logits is not None:
        logits = np.where(sampled, logits, -np.inf)
        levels = levels_of_logits(logits, order)
    if fields is not None:
        levels = np.where(np.isnan(values), levels, fields[:, [contact.series for contact in order.contacts]] - values)
    unit = order.unit_at(levels)
    if logits is not None and (not len(mapped) or sampled[np.unique(unit)].all()):
        probabilities = softmax(logits, axis=1)
    else:
        probabilities = np.eye(len(order.units), dtype=np.float32)[unit]
    found = {"levels": levels.astype(np.float32), "probabilities": probabilities, "unit": probabilities.argmax(1)}
    return found if fields is None else found | {"fields": fields}


def train_networks(
    constraints: Constraints, graph: Graph, settings: NetworkSettings, seed: int, checkpoint: Checkpoint | None = None
) -> Trained:
    """`graph` must carry cotangent weights if the settings ask for them."""
    seed_everything(seed)
    device = training_device()
    networks = Networks(constraints, graph, settings).to(device)
    training, held_out = (
        hold_out(constraints, settings.validation, seed) if settings.validation else (constraints, None)
    )
    objective = Objective(networks, training, graph, settings)
    validation = Objective(networks, held_out, graph, settings) if held_out else None
    losses, kept = fit(networks, objective, settings, seed, validation, settings.patience, checkpoint)
    metrics = {"losses": evaluate(networks, objective, "at the end"), "epochs": kept, "device": device.type}
    if held_out and validation:
        rows = {name: len(getattr(held_out, name)) for name in _GROUPS}
        metrics["validation"] = {"rows": rows, "losses": evaluate(networks, validation, "at the end")}
    values = node_values(constraints, *networks.predict(graph))
    return Trained(values, as_arrays(networks.state_dict()), losses, metrics)
