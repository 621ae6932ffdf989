"""The part of the graph that each layer needs. A loss sees few nodes, so most rows are never computed."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from strataflow.structure.gnn.sparse import edges_of, floats, on_columns
from strataflow.structure.graph import Graph


@dataclass(frozen=True)
class Block:
    """Every edge into the nodes `targets`. A layer reads one row for each of `sources`, and writes one a target."""

    sources: np.ndarray  # rising: the targets and their neighbours
    targets: np.ndarray  # rising
    edges: Tensor  # (2, edges): a row of the sources, and a row of the targets
    own: Tensor  # (targets,): each target's row among the sources
    weighted: Tensor  # (edges,): w_uv over its sum at the target (Eq. 2, 3)
    even: Tensor  # (edges,): 1 / |N_v|
    offsets: Tensor  # (edges, 3): the pseudo-coordinates p_uv (Eq. 4)

    @classmethod
    def of(cls, graph: Graph, targets: np.ndarray, device: torch.device) -> "Block":
        rows = graph.adjacency[targets]
        degrees = np.diff(rows.indptr)
        reached = np.zeros(len(graph.coordinates), bool)
        reached[rows.indices] = reached[targets] = True
        sources = np.flatnonzero(reached)
        return cls(
            sources,
            targets,
            edges=edges_of(on_columns(rows, sources), device),
            own=torch.as_tensor(np.searchsorted(sources, targets), device=device),
            weighted=floats(rows.data / rows.sum(axis=1).repeat(degrees), device),
            even=floats(1 / degrees.repeat(degrees), device),
            offsets=floats(graph.coordinates[rows.indices] - graph.coordinates[targets.repeat(degrees)], device),
        )


def receptive_field(graph: Graph, nodes: np.ndarray, depth: int, device: torch.device) -> list[Block]:
    """One block a layer, first to last, with just the rows on which the output at `nodes` depends."""
    blocks = [Block.of(graph, np.unique(nodes), device)]
    while len(blocks) < depth:
        blocks.insert(0, Block.of(graph, blocks[0].sources, device))
    return blocks


def whole_graph(graph: Graph, nodes: np.ndarray, depth: int, device: torch.device) -> list[Block]:
    """The baseline of tests and benchmarks: all rows, and an ordinary edge list, which gets one message an edge."""
    block = Block.of(graph, np.arange(len(graph.coordinates)), device)
    return [replace(block, edges=torch.stack([block.edges[0], block.edges[1]]).as_subclass(Tensor))] * depth
