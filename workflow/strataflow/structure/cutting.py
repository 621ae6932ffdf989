"""Split tetrahedra along edges, so that a mesh conforms to a fault or to the ground, or is finer where it matters."""

from dataclasses import replace

import numpy as np

from strataflow.structure.mesh import TETRAHEDRON_EDGES, Mesh

SNAP = 1e-3  # a crossing within this share of an edge's end passes through that node, and makes no sliver


def _keys(ends: np.ndarray, nodes: int) -> np.ndarray:
    return np.minimum(ends[..., 0], ends[..., 1]) * nodes + np.maximum(ends[..., 0], ends[..., 1])


def crossing_edges(mesh: Mesh, level: np.ndarray) -> np.ndarray:
    """The edges (edges, 2) along which `level` changes sign."""
    signs = np.sign(np.nan_to_num(level)).astype(np.int8)
    corners = signs[mesh.tetrahedra]
    ends = mesh.tetrahedra[(corners > 0).any(axis=1) & (corners < 0).any(axis=1)][:, TETRAHEDRON_EDGES].reshape(-1, 2)
    keys = np.unique(_keys(ends[signs[ends[:, 0]] * signs[ends[:, 1]] < 0], len(level)))
    return np.column_stack(np.divmod(keys, len(level)))


def split_edges(mesh: Mesh, edges: np.ndarray, shares: np.ndarray) -> Mesh:
    """Add one node on each of `edges`, at that share of the way along it. The new nodes come last, in that order.

    Each tetrahedron splits its edges in the order given, so neighbours split the face between them alike.
    """
    if not len(edges):
        return mesh
    old, count = len(mesh.points), len(mesh.points) + len(edges)
    keys = _keys(edges, count)
    by_key = np.argsort(keys)
    touched = np.zeros(count, bool)
    touched[edges] = True
    waiting, finished = mesh.tetrahedra, []
    while len(waiting):
        near = touched[waiting].sum(axis=1) > 1
        finished.append(waiting[~near])
        waiting = waiting[near]
        own = _keys(waiting[:, TETRAHEDRON_EDGES], count)
        found = by_key[np.searchsorted(keys, own, sorter=by_key).clip(max=len(keys) - 1)]
        turns = np.where(keys[found] == own, found, len(edges))
        first = turns.min(axis=1)
        splits = first < len(edges)
        finished.append(waiting[~splits])
        halves = np.stack([waiting[splits]] * 2)
        for half, corner in zip(halves, TETRAHEDRON_EDGES[turns[splits].argmin(axis=1)].T, strict=True):
            half[np.arange(len(half)), corner] = old + first[splits]
        waiting = halves.reshape(-1, 4)

    def extended(values: np.ndarray) -> np.ndarray:
        start, end = values[edges[:, 0]], values[edges[:, 1]]
        between = (
            start + (shares * (end - start).T).T if values.dtype.kind == "f" else np.where(shares < 0.5, start, end)
        )
        return np.concatenate([values, between.astype(values.dtype)])

    return Mesh(extended(mesh.points), np.concatenate(finished), {key: extended(v) for key, v in mesh.values.items()})


def conform(mesh: Mesh, level: np.ndarray) -> tuple[Mesh, np.ndarray]:
    """A mesh in which no tetrahedron straddles the zero of `level`, and `level` on its nodes."""
    edges = crossing_edges(mesh, level)
    shares = level[edges[:, 0]] / (level[edges[:, 0]] - level[edges[:, 1]])
    level = level.copy()
    level[edges[shares < SNAP, 0]] = level[edges[shares > 1 - SNAP, 1]] = 0
    crossing = (level[edges] != 0).all(axis=1)
    return split_edges(mesh, edges[crossing], shares[crossing]), np.concatenate([level, np.zeros(crossing.sum())])


def keep(mesh: Mesh, tetrahedra: np.ndarray) -> Mesh:
    """Only those tetrahedra (a mask), and the nodes that they use."""
    used = np.zeros(len(mesh.points), bool)
    used[mesh.tetrahedra[tetrahedra]] = True
    values = {key: value[used] for key, value in mesh.values.items()}
    return Mesh(mesh.points[used], (np.cumsum(used) - 1)[mesh.tetrahedra[tetrahedra]], values)


def below(mesh: Mesh, level: np.ndarray) -> Mesh:
    """The part of the mesh where `level` is negative."""
    mesh, level = conform(mesh, level)
    return keep(mesh, level[mesh.tetrahedra].sum(axis=1) < 0)


def unzip(mesh: Mesh, side: np.ndarray, opening: np.ndarray) -> tuple[Mesh, np.ndarray]:
    """Part the tetrahedra of the mask `side` from the rest, by doubling those `opening` nodes (a mask) that both use.

    Returns the mesh and a mask of the nodes on that side.
    """
    inside, outside = np.zeros((2, len(mesh.points)), bool)
    inside[mesh.tetrahedra[side]] = outside[mesh.tetrahedra[~side]] = True
    shared = np.flatnonzero(inside & outside & opening)
    renumbered = np.arange(len(mesh.points))
    renumbered[shared] = len(mesh.points) + np.arange(len(shared))
    parted = replace(
        mesh,
        points=np.concatenate([mesh.points, mesh.points[shared]]),
        tetrahedra=np.where(side[:, None], renumbered[mesh.tetrahedra], mesh.tetrahedra),
        values={key: np.concatenate([value, value[shared]]) for key, value in mesh.values.items()},
    )
    return parted, np.concatenate([inside & ~(outside & opening), np.ones(len(shared), bool)])
