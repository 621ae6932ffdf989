"""The paper's two spatial convolutions. Each maps embeddings (sources, inputs) on a `Block` to (targets, outputs)."""

import torch
from torch import Tensor, nn
from torch_geometric import EdgeIndex
from torch_geometric.nn import MessagePassing

from strataflow.structure.gnn.blocks import Block
from strataflow.structure.gnn.sparse import product


def xavier(rows: int, columns: int, count: int | None = None) -> nn.Parameter:
    """A matrix with Xavier's initialisation, or a stack of `count` of them."""
    matrices = [nn.init.xavier_uniform_(torch.empty(rows, columns)) for _ in range(count or 1)]
    return nn.Parameter(torch.stack(matrices) if count else matrices[0])


class _WeightedSum(MessagePassing):
    """What both convolutions share: the sum over neighbours u of w_uv h_u W."""

    SUPPORTS_FUSED_EDGE_INDEX = True

    def weighted_sum(self, h: Tensor, matrix: Tensor, block: Block, weights: Tensor) -> Tensor:
        # The sum and the product commute. Summing first leaves fewer rows to multiply, and narrower ones to sum.
        sum_first = isinstance(block.edges, EdgeIndex) and matrix.shape[0] <= matrix.shape[1]
        x = h if sum_first else h @ matrix
        # propagate_type: (x: Tensor, weights: Tensor)
        total = self.propagate(block.edges, x=x, weights=weights, size=(len(block.sources), len(block.targets)))
        return total @ matrix if sum_first else total

    def message(self, x_j: Tensor, weights: Tensor) -> Tensor:
        return weights[:, None] * x_j

    def message_and_aggregate(self, edge_index: Tensor, x: Tensor, weights: Tensor) -> Tensor:
        return product(edge_index, weights, x)


class MeanConvolution(_WeightedSum):
    """Eq. 2: the mean of h_u W + b over the neighbours, weighted by Eq. 3 if `cotangent` and otherwise evenly."""

    def __init__(self, inputs: int, outputs: int, cotangent: bool) -> None:
        super().__init__()
        self.cotangent = cotangent
        self.weight = xavier(inputs, outputs)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, h: Tensor, block: Block) -> Tensor:
        return self.weighted_sum(h, self.weight, block, block.weighted if self.cotangent else block.even) + self.bias


class MixtureConvolution(_WeightedSum):
    """Eq. 4: h_v W_node + b, plus the mean over neighbours and K Gaussian kernels of w_k(p_uv) h_u W_k.

    Kernel k has the mean `means[k]` and the full inverse covariance `roots[k] @ roots[k].T`.
    """

    def __init__(self, inputs: int, outputs: int, kernels: int) -> None:
        super().__init__()
        self.weight = xavier(inputs, outputs)
        self.neighbour_weight = xavier(inputs, outputs, kernels)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.means = xavier(kernels, 3)
        self.roots = xavier(3, 3, kernels)

    def forward(self, h: Tensor, block: Block) -> Tensor:
        total = torch.addmm(self.bias, h.index_select(0, block.own), self.weight)
        for mean, root, matrix in zip(self.means, self.roots, self.neighbour_weight, strict=True):
            whitened = root.T @ block.offsets.T - (mean @ root)[:, None]  # (3, edges), which sums fastest
            gaussian = torch.exp(-0.5 * (whitened * whitened).sum(dim=0))
            total = total + self.weighted_sum(h, matrix, block, gaussian * block.even / len(self.means))
        return total
