"""Gather each series' evidence from the constraints on the graph."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree

from strataflow.structure.constraints import Constraints
from strataflow.structure.graph import Graph
from strataflow.structure.kernels.equations import Equations, Kind, Sites, along
from strataflow.structure.kernels.evidence import Directions, Evidence
from strataflow.structure.stratigraphy import Stratigraphy

PLUNGE_SITES = 64


def node_sites(graph: Graph, nodes: np.ndarray | slice, contact: np.ndarray | int = -1) -> Sites:
    return Sites.at(graph.coordinates[nodes], graph.sides[nodes], contact)


def _directions(graph: Graph, table: pd.DataFrame) -> Directions:
    """Each row gets sites of its own, so that rows can lie on different contacts."""
    nodes = table.node.to_numpy()
    entries = graph.gradient_operator(nodes).tocoo()
    # In an even ring the centre cancels out. Dropping it takes a site off each dip, and moves no gradient.
    entries = [part[np.abs(entries.data) > 1e-7] for part in (entries.row.astype(int), entries.col, entries.data)]
    keys, columns = np.unique(entries[0] // 3 * len(graph.coordinates) + entries[1], return_inverse=True)
    owners, ring = np.divmod(keys, len(graph.coordinates))
    gradients = sparse.csr_array((entries[2], (entries[0], columns)), shape=(3 * len(nodes), len(ring)))
    return Directions(table, node_sites(graph, nodes), node_sites(graph, ring), gradients, owners)


def _signs(units: pd.DataFrame, order: Stratigraphy, contact: int) -> np.ndarray:
    """The sign that each unit point demands of a contact's level, or 0 where it may be either."""
    signs = np.zeros(len(order.units))
    floors = order.floors(contact)
    signs[contact + 1 : floors[0] + 1 if floors else None] = -1  # below its floor, a contact's level means nothing
    for unit, own in enumerate(order.contacts[: contact + 1]):
        if own.series == order.contacts[contact].series or contact in order.floors(unit):
            signs[unit] = 1
    return signs[units.unit.to_numpy()]


def _brackets(graph: Graph, nodes: np.ndarray, signs: np.ndarray) -> pd.DataFrame:
    """Contacts midway between unit points that face one another across it, where it was nowhere seen."""
    above, below = nodes[signs > 0], nodes[signs < 0]
    if not (len(above) and len(below)):
        return pd.DataFrame()
    gaps, nearest = KDTree(graph.coordinates[below]).query(graph.coordinates[above])
    mutual = KDTree(graph.coordinates[above]).query(graph.coordinates[below[nearest]])[1] == np.arange(len(above))
    return pd.DataFrame({"node": above, "other": below[nearest], "weight": 1.0, "variance": gaps**2 / 12})[mutual]


def _plunge(graph: Graph, plunge: np.ndarray) -> Equations:
    """The fold axis at nodes spread through the model; the mixture carries it to all the others."""
    corner = graph.coordinates.max(axis=0)
    targets = np.random.default_rng(0).uniform(-corner, corner, (PLUNGE_SITES, 3))
    nodes = np.unique(KDTree(graph.coordinates).query(targets)[1])
    return along(Kind.PLUNGE, node_sites(graph, nodes), plunge[nodes])


def gather(constraints: Constraints, graph: Graph, series: int, stated: list[Equations]) -> tuple[Evidence, list[int]]:
    """The evidence, and which of the stratigraphy's contacts it constrains."""
    order, units = constraints.stratigraphy, constraints.units
    own = [index for index, contact in enumerate(order.contacts) if contact.series == series]
    closed = any(order.contacts[index].kind == "intrusion" for index in own)
    modelled: list[int] = []
    tables, signed = [], []
    for index in own:
        signs = _signs(units, order, index)
        table = constraints.contacts.query("contact == @index").assign(other=lambda t: t.node, variance=0.0)
        if table.empty and (units.unit == index).any():
            table = _brackets(graph, units.node.to_numpy(), signs)
        if len(table):
            tables.append(table.assign(contact=len(modelled)))
            signed.append(units.assign(contact=len(modelled), sign=signs)[signs != 0])
            modelled.append(index)
    contacts = pd.concat(tables) if tables else constraints.contacts[:0].assign(other=0, variance=0.0)
    signed_rows = pd.concat(signed) if signed else units[:0].assign(contact=0, sign=0.0)
    sites = node_sites(graph, contacts.node.to_numpy(), contacts.contact.to_numpy())
    others = [*stated] if constraints.plunge is None or closed else [*stated, _plunge(graph, constraints.plunge)]
    evidence = Evidence(
        sites.moved((graph.coordinates[contacts.other.to_numpy()] - sites.coordinates) / 2),
        len(modelled),
        contacts.weight.to_numpy(),
        contacts.variance.to_numpy(),
        _directions(graph, constraints.directions[constraints.directions.series == series]),
        node_sites(graph, signed_rows.node.to_numpy(), signed_rows.contact.to_numpy()),
        signed_rows.sign.to_numpy(),
        others,
        closed,
    )
    return evidence, modelled
