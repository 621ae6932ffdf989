"""The default recipe's losses, in the terms of the paper's."""

import numpy as np
import pandas as pd

from strataflow.structure.constraints import Constraints
from strataflow.structure.graph import Graph, half_width
from strataflow.structure.kernels.layer import tensor
from strataflow.structure.losses import contact_loss, orientation_loss, unit_loss
from strataflow.structure.observations import VECTOR


def loss_curves(history: list[dict[str, float | str]]) -> pd.DataFrame:
    """One column a network: how far its loss stood above its last, plus 1, at each step."""
    steps = pd.DataFrame(history, columns=["network", "loss"])
    by_network = steps.groupby("network").loss
    steps = steps.assign(epoch=by_network.cumcount() + 1, loss=steps.loss - by_network.transform("min") + 1)
    return steps.pivot(index="epoch", columns="network", values="loss").reset_index()


def final_losses(
    values: dict[str, np.ndarray], graph: Graph, constraints: Constraints, bounds: np.ndarray
) -> dict[str, float]:
    """Eq. 7, 11 and 15 of the trained model, on the graph."""
    contacts, units, losses = constraints.contacts, constraints.units, {}
    if len(contacts):
        levels = tensor(values["levels"][contacts.node, contacts.contact] / half_width(bounds))
        losses["contact"] = contact_loss(levels, 0 * levels, tensor(contacts.weight))
    for kind, rows in constraints.directions.groupby("kind"):
        gradients = (graph.gradient_operator(rows.node.to_numpy()) @ values["fields"]).reshape(len(rows), 3, -1)
        own = tensor(gradients[np.arange(len(rows)), :, rows.series])
        losses[str(kind)] = orientation_loss(own, tensor(rows[VECTOR]), tensor(rows.cosine), tensor(rows.weight))
    if len(units):
        logits = tensor(values["probabilities"][units.node]).clamp(min=1e-6).log()
        losses["unit"] = unit_loss(logits, tensor(units.unit).long(), tensor(units.weight))
    return {name: loss.item() for name, loss in losses.items()}
