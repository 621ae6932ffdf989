import json
from pathlib import Path

from strataflow.paper.hillier import Run, findings, variant_table
from strataflow.paper.profiles import draw_profiles
from strataflow.paper.stand_ins import true_shape
from strataflow.paper.tables import write_table
from strataflow.structure.gnn.settings import NetworkSettings
from strataflow.structure.mesh import Mesh
from strataflow.structure.observations import Observations
from strataflow.structure.products.drawing import save
from strataflow.structure.products.model import Model
from strataflow.structure.surfaces import as_grid, contact_surfaces
from strataflow.structure.synthetic import true_surfaces

DATA = "A synthetic overturned fold of our own stands in for the paper's. Each network is trained once."


def main(observations: Path, *files: Path, networks: dict[str, NetworkSettings | None]) -> None:
    """`files` are the model and the training metrics of each of `networks`, and then the folder to fill."""
    observed, truth, folder = Observations.load(observations), true_surfaces(true_shape("overturned")), files[-1]
    runs = {}
    for (panel, network), mesh, metrics in zip(
        networks.items(), map(Mesh.load, files[:-1:2]), files[1::2], strict=True
    ):
        surfaces = contact_surfaces(as_grid(mesh), mesh.values["levels"], observed.stratigraphy)
        runs[panel] = Run(Model(observed, mesh, surfaces, {}), json.loads(metrics.read_bytes()), network)
    table = variant_table(runs, truth)
    write_table(table, folder / "table4", "Hillier, Table 4: eight networks on the overturned fold.", DATA)
    write_table(findings(table), folder / "findings", "The findings of Hillier's appendix.", DATA)
    titles = [
        f"({panel}) {convolution}, {weights}, width {width}" if networks[panel] else "Default recipe"
        for panel, convolution, weights, width in table.to_numpy()[:, :4]
    ]
    models = {title: run.model for title, run in zip(titles, runs.values(), strict=True)}
    save(draw_profiles(models, truth), folder / "figure8.png")
