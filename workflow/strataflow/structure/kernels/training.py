"""Train the default recipe on a graph, series by series, and read it on every node."""

from dataclasses import dataclass, field, replace

import numpy as np
from tqdm import tqdm

from strataflow.structure.bands import unit_probabilities
from strataflow.structure.constraints import Constraints
from strataflow.structure.graph import Graph, half_width
from strataflow.structure.kernels.equations import Equations, Sites
from strataflow.structure.kernels.fitting import fit
from strataflow.structure.kernels.gathering import gather, stated_throw
from strataflow.structure.kernels.settings import KernelSettings
from strataflow.structure.kernels.uncertainty import contact_spread, small_sample_factor
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations


@dataclass
class Trained:
    values: dict[str, np.ndarray]  # on the nodes, as Mesh describes them
    parameters: dict[str, np.ndarray] = field(default_factory=dict)  # the read-outs follow from these and the data
    history: list[dict[str, float | str]] = field(default_factory=list)


def _cutting(observations: Observations, series: int) -> np.ndarray:
    """Which faults (a mask) may offset the series."""
    order = observations.stratigraphy
    return np.array(
        [
            fault.cuts is None or series in {order.series_of_unit(order.units.index(unit)) for unit in fault.cuts}
            for fault in observations.fault_settings.values()
        ],
        bool,
    )


def _stated_throws(observations: Observations, mesh: Mesh, nodes: Sites, cutting: np.ndarray) -> list[Equations]:
    stated = []
    for index, fault in enumerate(observations.fault_settings.values()):
        if cutting[index] and fault.throw is not None and (walls := mesh.walls(index)).shape[1] > 3:
            stated.append(stated_throw(nodes, walls, fault.throw / half_width(observations.bounds)))
    return stated


def _off_plane(coordinates: np.ndarray, level: np.ndarray) -> np.ndarray:
    plane = np.column_stack([coordinates, np.ones(len(level))])
    return level - plane @ np.linalg.lstsq(plane, level)[0]


def train(
    observations: Observations, mesh: Mesh, graph: Graph, constraints: Constraints, settings: KernelSettings
) -> Trained:
    order, scale, count = observations.stratigraphy, half_width(observations.bounds), len(mesh.points)
    levels, deviations, spreads = np.full((3, count, len(order.contacts)), np.nan)
    trained = Trained({"fields": np.zeros((count, order.series_count))})
    cover, volumes = np.zeros(count), mesh.volumes()
    progress = tqdm(total=order.series_count * (settings.members or 2) * settings.steps, desc="Training", delay=3)
    for series in range(order.series_count):
        cutting = _cutting(observations, series)
        nodes = replace(Sites.at(graph.coordinates, graph.sides[:, cutting]), cover=cover)
        evidence, modelled = gather(
            constraints, graph, nodes, series, _stated_throws(observations, mesh, nodes, cutting)
        )
        if not modelled and evidence.directions.table.empty:
            continue

        def on_step(member: int, loss: float, series: int = series) -> None:
            trained.history.append({"network": f"series {series + 1}, member {member + 1}", "loss": loss})
            progress.update()

        ensemble = fit(evidence, settings, on_step)
        read = ensemble.levels(nodes)
        trained.values["fields"][:, series] = read[:, -1] * scale
        factor = ensemble.calibration * small_sample_factor(constraints, modelled, series)
        for local, index in enumerate(modelled):
            spread = contact_spread(ensemble, mesh, volumes, graph, nodes.reading(local), read[:, local], factor)
            deviations[:, index], spreads[:, index] = spread.T
        # Where contacts would cross, the unit between them pinches out instead.
        parallel = [local for local, index in enumerate(modelled) if order.contacts[index].kind != "erosion"]
        read[:, parallel] = np.maximum.accumulate(read[:, parallel], axis=1)
        levels[:, modelled] = read[:, :-1]
        if modelled and not evidence.closed:  # whatever bent this series bent the older ones too
            cover = _off_plane(graph.coordinates, read[:, -2])
        for number, member in enumerate(ensemble.members):
            learned = member.layer.values.items()
            trained.parameters |= {f"{series}/{number}/{name}": value.cpu().numpy() for name, value in learned}
        trained.parameters[f"{series}/weights"] = ensemble.weights
    progress.close()
    trained.values |= {
        "levels": levels * scale,
        "spreads": (spreads * scale).astype(np.float32),
        "probabilities": unit_probabilities(levels / deviations, order).astype(np.float32),
        "unit": order.unit_at(levels),
    }
    return trained
