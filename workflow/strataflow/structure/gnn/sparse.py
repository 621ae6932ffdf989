"""Products with a sparse matrix whose pattern is fixed, and whose values may be learned."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch_geometric import EdgeIndex


def edges_of(matrix: csr_array, device: torch.device) -> EdgeIndex:
    """One edge for each stored value of `matrix`, from its column to its row."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    pairs = torch.as_tensor(np.stack([matrix.indices, rows]), dtype=torch.int64, device=device)
    return EdgeIndex(pairs, sparse_size=matrix.shape[::-1], sort_order="col")


def _sums(starts: Tensor, columns: Tensor, values: Tensor, dense: Tensor) -> Tensor:
    return embedding_bag(
        columns, dense.detach(), starts, mode="sum", per_sample_weights=values.detach(), include_last_offset=True
    )


class _Product(torch.autograd.Function):
    """Torch's own backward passes sort the edges anew at every call, or make a tensor of (edges, width)."""

    @staticmethod
    def forward(context: Any, edges: EdgeIndex, values: Tensor, dense: Tensor) -> Tensor:
        context.edges = edges
        context.save_for_backward(values, dense)
        (starts, columns), _ = edges.get_csc()
        return _sums(starts, columns, values, dense)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        values, dense = context.saved_tensors
        gradient, of_values, of_dense = gradient.contiguous(), None, None
        if context.needs_input_grad[1]:
            (starts, columns), _ = context.edges.get_csc()
            size = len(gradient), len(dense)
            pattern = torch.sparse_csr_tensor(starts, columns, torch.zeros_like(values), size, check_invariants=False)
            of_values = torch.sparse.sampled_addmm(pattern, gradient, dense.T, beta=0).values()
        if context.needs_input_grad[2]:
            (starts, rows), order = context.edges.get_csr()
            of_dense = _sums(starts, rows, values.index_select(0, order), gradient)
        return None, of_values, of_dense


def product(edges: EdgeIndex, values: Tensor, dense: Tensor) -> Tensor:
    """`matrix @ dense`, where `edges` are `edges_of(matrix)` and `values` (edges,) are its stored values."""
    return _Product.apply(edges, values.contiguous(), dense.contiguous())


class Operator:
    """A fixed sparse matrix, applied to values that are known only on `nodes` (rising) of its columns."""

    def __init__(self, matrix: csr_array, nodes: np.ndarray, device: torch.device) -> None:
        self.edges = edges_of(on_columns(matrix, nodes), device)
        self.values = floats(matrix.data, device)

    def __call__(self, values: Tensor) -> Tensor:
        return product(self.edges, self.values, values)


def on_columns(matrix: csr_array, columns: np.ndarray) -> csr_array:
    """`matrix` with only these `columns` (rising), which hold all its stored values. The values keep their order."""
    parts = matrix.data, np.searchsorted(columns, matrix.indices), matrix.indptr
    return csr_array(parts, shape=(matrix.shape[0], len(columns)))


def floats(array: Any, device: torch.device) -> Tensor:
    return torch.tensor(np.ascontiguousarray(array), dtype=torch.get_default_dtype(), device=device)


def indices(array: Any, device: torch.device) -> Tensor:
    return torch.tensor(np.ascontiguousarray(array), dtype=torch.int64, device=device)
