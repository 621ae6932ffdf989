"""The rock-unit network, with a property's classes for units and position in the stratigraphy for input."""

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array
from scipy.special import softmax

from strataflow.checkpoints import Checkpoint
from strataflow.device import seed_everything, training_device
from strataflow.structure.gnn.blocks import receptive_field
from strataflow.structure.gnn.networks import Network
from strataflow.structure.gnn.settings import TrainingSettings
from strataflow.structure.gnn.sparse import Operator, floats, indices
from strataflow.structure.gnn.training import fit
from strataflow.structure.graph import Graph
from strataflow.structure.losses import unit_loss

BANDS = 32


def property_features(graph: Graph, height: np.ndarray, sampled: np.ndarray) -> np.ndarray:
    """Overlapping bands of stratigraphic height, and each times x and y, so that each bed can change on its own.

    Most bands lie among the `sampled` heights, since cores often cover a small part of the stratigraphy.
    """
    height = 0.3 * height + 0.7 * np.interp(height, np.quantile(sampled, np.linspace(0, 1, 9)), np.linspace(0, 1, 9))
    on_map = graph.coordinates[:, :2] / np.abs(graph.coordinates[:, :2]).max()
    height, (x, y) = height.astype(np.float32)[:, None], on_map.astype(np.float32).T[:, :, None]
    bands = np.exp(-(((BANDS - 1) * height - np.arange(BANDS, dtype=np.float32)) ** 2) / 2)
    return np.hstack([bands, bands * x, bands * y, 2 * height - 1, x, y])


def class_probabilities(
    graph: Graph,
    features: np.ndarray,
    samples: pd.DataFrame,
    at: csr_array,
    settings: TrainingSettings,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> np.ndarray:
    """Probabilities (nodes, classes), fitted to the `value` of `samples`, to which the matrix `at` interpolates."""
    seed_everything(seed)
    device = training_device()
    network = Network(features.shape[1], len(samples.value.cat.categories), settings).to(device)
    blocks = receptive_field(graph, at.indices, settings.depth, device)
    inputs, interpolate = floats(features[blocks[0].sources], device), Operator(at, blocks[-1].targets, device)
    observed = indices(samples.value.cat.codes, device), floats(samples.weight / samples.weight.sum(), device)

    def losses() -> dict[str, torch.Tensor]:
        return {"classes": unit_loss(interpolate(network(inputs, blocks)), *observed)}

    fit(network, losses, settings, seed, checkpoint=checkpoint)
    return softmax(network.predict(features, graph), axis=1)
