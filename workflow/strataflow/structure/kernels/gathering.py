"""Gather each series' evidence from the constraints on the graph. `nodes` are the graph's nodes, as sites."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree

from strataflow.structure.constraints import Constraints
from strataflow.structure.geometry import plane_through
from strataflow.structure.graph import Graph
from strataflow.structure.kernels.equations import Equations, Kind, Sites, along, combined
from strataflow.structure.kernels.evidence import Directions, Evidence
from strataflow.structure.stratigraphy import Stratigraphy

PLUNGE_SITES = 64
THROW_SITES = 12


def _directions(graph: Graph, nodes: Sites, table: pd.DataFrame) -> Directions:
    """Each row gets sites of its own, so that rows can lie on different contacts."""
    centres = table.node.to_numpy()
    entries = graph.gradient_operator(centres).tocoo()
    # In an even ring the centre cancels out. Dropping it takes a site off each dip, and moves no gradient.
    rows, neighbours, shares = (part[np.abs(entries.data) > 1e-7] for part in (entries.row, entries.col, entries.data))
    keys, columns = np.unique(rows.astype(int) // 3 * len(nodes) + neighbours, return_inverse=True)
    owners, ring = np.divmod(keys, len(nodes))
    gradients = sparse.csr_array((shares, (rows, columns)), shape=(3 * len(centres), len(ring)))
    return Directions(table, nodes[centres], nodes[ring], gradients, owners)


def _unit_signs(order: Stratigraphy, contact: int) -> np.ndarray:
    """The sign of a contact's level within each unit, or 0 where it may be either."""
    signs, floors = np.zeros(len(order.units)), order.floors(contact)
    signs[contact + 1 : floors[0] + 1 if floors else None] = -1  # below its floor, a contact's level means nothing
    for unit, own in enumerate(order.contacts[: contact + 1]):
        if own.series == order.contacts[contact].series or contact in order.floors(unit):
            signs[unit] = 1
    return signs


def _contact_signs(order: Stratigraphy, contact: int) -> np.ndarray:
    """Likewise on each other contact: one that was seen was not eroded, and lies above its floor."""
    in_units, kind = _unit_signs(order, contact), order.contacts[contact].kind
    signs = np.where(in_units[:-1] == in_units[1:], in_units[:-1], 0)
    other_series = np.array([other.series != order.contacts[contact].series for other in order.contacts])
    return signs * (other_series | (kind == "erosion"))


def _brackets(nodes: Sites, units: pd.DataFrame) -> pd.DataFrame:
    """Contacts midway between unit points that face one another across it, where it was nowhere seen."""
    above, below = units.node[units.sign > 0].to_numpy(), units.node[units.sign < 0].to_numpy()
    if not (len(above) and len(below)):
        return pd.DataFrame()
    gaps, nearest = KDTree(nodes.coordinates[below]).query(nodes.coordinates[above])
    mutual = KDTree(nodes.coordinates[above]).query(nodes.coordinates[below[nearest]])[1] == np.arange(len(above))
    return pd.DataFrame({"node": above, "other": below[nearest], "weight": 1.0, "variance": gaps**2 / 12})[mutual]


def _plunge(nodes: Sites, plunge: np.ndarray, contacts: int) -> Equations:
    """The fold axis at nodes spread through the model; the mixture carries it to all the others."""
    corner = nodes.coordinates.max(axis=0)
    targets = np.random.default_rng(0).uniform(-corner, corner, (PLUNGE_SITES, 3))
    chosen = np.unique(KDTree(nodes.coordinates).query(targets)[1])
    # The contacts take turns with the shared field, so that their own relief follows the axis too.
    turns = np.arange(len(chosen)) % (contacts + 1) - 1
    return along(Kind.PLUNGE, nodes[chosen].reading(turns), plunge[chosen])


def stated_throw(nodes: Sites, walls: np.ndarray, throw: float) -> Equations:
    """Down a fault from its footwall, by the throw, lies the same bed in its hanging wall.

    `walls` (2, pairs) are the nodes on the fault, footwall first, and `throw` is in normalised units.
    """
    foot, hanging = (nodes[wall] for wall in walls)
    normal = plane_through(foot.coordinates)
    down_dip = normal[2] * normal - [0, 0, 1]
    reach = (hanging.sides - foot.sides).max(axis=1)
    some = np.random.default_rng(0).choice(np.flatnonzero(reach > 0.9 * reach.max()), THROW_SITES)
    half = np.outer(reach[some], down_dip / -down_dip[2]) * throw / 2
    ends = Sites.join([hanging[some].moved(half), foot[some].moved(-half)])
    return Equations.of(Kind.STATED, ends, combined(THROW_SITES, 1, -1), variance=(0.02 * throw) ** 2)


def gather(
    constraints: Constraints, graph: Graph, nodes: Sites, series: int, stated: list[Equations]
) -> tuple[Evidence, list[int]]:
    """The evidence, and which of the stratigraphy's contacts it constrains."""
    order, observed = constraints.stratigraphy, constraints.contacts
    observed = observed.assign(other=observed.node, variance=0.0, sign=0.0)
    own = [index for index, contact in enumerate(order.contacts) if contact.series == series]
    closed = any(order.contacts[index].kind == "intrusion" for index in own)
    modelled: list[int] = []
    placed, bounded = [observed[:0]], [observed[:0]]
    for index in own:
        units = constraints.units.assign(sign=_unit_signs(order, index)[constraints.units.unit])
        table = observed[observed.contact == index]
        if table.empty and (units.unit == index).any():
            table = _brackets(nodes, units)
        if len(table):
            others = observed.assign(sign=_contact_signs(order, index)[observed.contact])
            placed.append(table.assign(contact=len(modelled)))
            bounded += [
                rows.loc[rows.sign != 0, ["node", "sign"]].assign(contact=len(modelled)) for rows in (units, others)
            ]
            modelled.append(index)
    contacts, signed = pd.concat(placed), pd.concat(bounded)
    sites = nodes.between(contacts[["node", "other"]].to_numpy(), np.full((len(contacts), 2), 0.5))
    evidence = Evidence(
        sites.reading(contacts.contact.to_numpy()),
        len(modelled),
        contacts.weight.to_numpy(),
        contacts.variance.to_numpy(),
        _directions(graph, nodes, constraints.directions[constraints.directions.series == series]),
        nodes[signed.node.to_numpy()].reading(signed.contact.to_numpy()),
        signed.sign.to_numpy(),
        stated
        if constraints.plunge is None or closed
        else [*stated, _plunge(nodes, constraints.plunge, len(modelled))],
        closed,
    )
    return evidence, modelled
