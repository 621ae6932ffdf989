"""The two networks of Fig. 2, and the losses that tie them to the observations."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from strataflow.structure.constraints import Constraints
from strataflow.structure.gnn.blocks import Block, receptive_field
from strataflow.structure.gnn.networks import Network
from strataflow.structure.gnn.series import constrained_series, folded_series, iso_values, upright_contacts
from strataflow.structure.gnn.settings import LossWeights, NetworkSettings
from strataflow.structure.gnn.sparse import Operator, floats, indices
from strataflow.structure.graph import Graph
from strataflow.structure.losses import contact_loss, orientation_loss, unit_loss
from strataflow.structure.observations import VECTOR

Reach = Callable[[Graph, np.ndarray, int, torch.device], list[Block]]


def node_features(graph: Graph) -> np.ndarray:
    """Eq. 1, and the side of each fault."""
    return np.column_stack([graph.coordinates, graph.sides])


class Networks(nn.Module):
    """The scalar-field network and the rock-unit network. Either is None where it has no data.

    The rock-unit network reads the fields, so its loss shapes them too. Where some series has no field to follow, it
    also reads the nodes' own features.
    """

    def __init__(self, constraints: Constraints, graph: Graph, settings: NetworkSettings) -> None:
        super().__init__()
        features, series = 3 + graph.sides.shape[1], constraints.stratigraphy.series_count
        constrained = constrained_series(constraints)
        self.iso_values, self.upright = iso_values(constraints), upright_contacts(constraints)
        self.reads_features = len(constrained) < series
        self.fields = Network(features, series, settings) if constrained else None
        inputs = (series if constrained else 0) + (features if self.reads_features else 0)
        self.units = Network(inputs, len(constraints.stratigraphy.units), settings) if len(constraints.units) else None

    def predict(self, graph: Graph) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The fields (nodes, series) and the logits (nodes, units)."""
        features = node_features(graph)
        fields = self.fields.predict(features, graph) if self.fields else None
        inputs = ([] if fields is None else [fields]) + ([features] if self.reads_features else [])
        return fields, self.units.predict(np.hstack(inputs), graph) if self.units else None


class _FieldLosses:
    """Eq. 7 and 11 to 13, from the fields on the rows of `blocks[-1].targets`, which include the nodes `also`."""

    def __init__(
        self, networks: Networks, constraints: Constraints, graph: Graph, also: np.ndarray, reach: Reach, depth: int
    ) -> None:
        contacts, directions, order = constraints.contacts, constraints.directions, constraints.stratigraphy
        device, upright = next(networks.parameters()).device, contacts[contacts.contact.isin(networks.upright)]
        everywhere = np.arange(0 if constraints.plunge is None else len(graph.coordinates))
        sloped = np.unique(np.concatenate([directions.node, upright.node, everywhere]))
        operator = graph.gradient_operator(sloped) if len(sloped) else csr_array((0, len(graph.coordinates)))
        self.blocks = reach(graph, np.concatenate([contacts.node, operator.indices, also]), depth, device)
        nodes = self.blocks[-1].targets
        self.gradient = Operator(operator, nodes, device) if len(sloped) else None

        def rows(table: pd.DataFrame, among: np.ndarray, series: np.ndarray, *columns: str | list[str]) -> list[Tensor]:
            where = [indices(np.searchsorted(among, table.node), device), indices(series, device)]
            return [*where, *(floats(table[column], device) for column in columns)]

        series = np.array([contact.series for contact in order.contacts], int)
        contacts = contacts.assign(value=networks.iso_values[contacts.contact])
        self.contacts = rows(contacts, nodes, series[contacts.contact], "value", "weight") if len(contacts) else None
        self.upright = rows(upright, sloped, series[upright.contact], "weight") if len(upright) else None
        self.directions = {
            f"{kind}s": rows(table, sloped, table.series.to_numpy(), VECTOR, "cosine", "weight")
            for kind, table in directions.groupby("kind")
        }
        self.plunge = None if constraints.plunge is None else floats(constraints.plunge[:, None], device)
        self.folded = folded_series(constraints)
        self.plunge_share = (len(contacts) + len(directions)) / len(graph.coordinates) / max(1, len(self.folded))

    def __call__(self, fields: Tensor, factors: LossWeights) -> dict[str, Tensor]:
        losses = {}
        if self.contacts:
            rows, series, *observed = self.contacts
            losses["contacts"] = factors.contacts * contact_loss(fields[rows, series], *observed)
        if self.gradient:
            gradients = self.gradient(fields).reshape(-1, 3, fields.shape[1]).mT  # (nodes, series, 3)
            for kind, (rows, series, *observed) in self.directions.items():
                losses[kind] = factors.orientations * orientation_loss(gradients[rows, series], *observed)
            if self.upright:
                rows, series, weights = self.upright
                losses["upright"] = contact_loss(gradients[rows, series, 2], torch.ones_like(weights), weights)
            if self.plunge is not None:
                share = factors.plunge * self.plunge_share
                losses["plunge"] = orientation_loss(gradients[:, self.folded], self.plunge, 0.0, share)
        return losses


class Objective:
    """Calling it gives each loss of `networks` on `constraints`, computed on the rows that `reach` chooses."""

    def __init__(
        self,
        networks: Networks,
        constraints: Constraints,
        graph: Graph,
        settings: NetworkSettings,
        reach: Reach = receptive_field,
    ) -> None:
        self.networks, self.factors = networks, settings.loss_weights
        device, features, units = next(networks.parameters()).device, node_features(graph), constraints.units
        self.unit_blocks = reach(graph, units.node.to_numpy(), settings.depth, device) if len(units) else []
        read_by_units = self.unit_blocks[0].sources if len(units) else np.empty(0, int)
        if len(units):
            self.unit_features = floats(features[read_by_units], device)
            self.unit_rows = indices(np.searchsorted(self.unit_blocks[-1].targets, units.node), device)
            self.units = indices(units.unit, device), floats(units.weight, device)
        if networks.fields:
            self.field_losses = _FieldLosses(networks, constraints, graph, read_by_units, reach, settings.depth)
            blocks = self.field_losses.blocks
            self.field_features = floats(features[blocks[0].sources], device)
            self.rows_for_units = indices(np.searchsorted(blocks[-1].targets, read_by_units), device)

    def __call__(self) -> dict[str, Tensor]:
        losses, inputs = {}, []
        if self.networks.fields:
            fields = self.networks.fields(self.field_features, self.field_losses.blocks)
            losses = self.field_losses(fields, self.factors)
            inputs.append(fields.index_select(0, self.rows_for_units))
        if self.networks.units and self.unit_blocks:
            inputs += [self.unit_features] if self.networks.reads_features else []
            logits = self.networks.units(torch.hstack(inputs), self.unit_blocks)
            losses["units"] = self.factors.units * unit_loss(logits.index_select(0, self.unit_rows), *self.units)
        return losses
