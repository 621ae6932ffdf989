"""Algorithm 1: a stack of convolutions. The scalar-field network and the rock-unit network are each one of these."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor, nn

from strataflow.structure.gnn.blocks import Block, receptive_field
from strataflow.structure.gnn.convolutions import MeanConvolution, MixtureConvolution
from strataflow.structure.gnn.settings import TrainingSettings
from strataflow.structure.gnn.sparse import floats
from strataflow.structure.graph import Graph

NODES_AT_ONCE = 50_000


class _Rectify(torch.autograd.Function):
    """PReLU with one slope. Torch's own backward pass is not vectorised on a CPU, and would take half of an epoch."""

    @staticmethod
    def forward(context: Any, h: Tensor, slope: Tensor) -> Tensor:
        context.save_for_backward(h, slope)
        return torch.prelu(h, slope)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        h, slope = context.saved_tensors
        of_slope = gradient.reshape(-1) @ h.clamp(max=0).reshape(-1)
        return torch.ops.aten.leaky_relu_backward(gradient, h, slope.item(), False), of_slope.reshape(1)


class PReLU(nn.PReLU):
    def forward(self, h: Tensor) -> Tensor:
        return _Rectify.apply(h, self.weight)


class Network(nn.Module):
    def __init__(self, inputs: int, outputs: int, settings: TrainingSettings) -> None:
        super().__init__()
        self.outputs = outputs
        self.layers = nn.ModuleList(
            MeanConvolution(*sizes, settings.edge_weights == "cotangent")
            if settings.convolution == "mean"
            else MixtureConvolution(*sizes, settings.kernels)
            for sizes in pairwise([inputs, *[settings.width] * (settings.depth - 1), outputs])
        )
        self.activations = nn.ModuleList(PReLU() for _ in range(settings.depth - 1))
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, features: Tensor, blocks: Sequence[Block]) -> Tensor:
        """From `features` on the first block's sources to predictions on the last block's targets."""
        h = features
        for layer, activation, block in zip(self.layers, self.activations, blocks, strict=False):
            h = self.dropout(activation(layer(h, block)))
        return self.layers[-1](h, blocks[-1])

    @torch.no_grad()
    def predict(self, features: np.ndarray, graph: Graph, at_once: int = NODES_AT_ONCE) -> np.ndarray:
        """Predictions (nodes, outputs) on all nodes, a compact piece at a time so that embeddings take fixed memory."""
        self.eval()
        device = next(self.parameters()).device
        order = KDTree(graph.coordinates, leafsize=256).indices
        predictions = np.empty((len(order), self.outputs), np.float32)
        for start in range(0, len(order), at_once):
            blocks = receptive_field(graph, order[start : start + at_once], len(self.layers), device)
            predictions[blocks[-1].targets] = self(floats(features[blocks[0].sources], device), blocks).cpu().numpy()
        return predictions
