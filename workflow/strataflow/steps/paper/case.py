import json
from pathlib import Path

from strataflow.paper.hillier import Run, case_table, parameters
from strataflow.paper.profiles import draw_profiles
from strataflow.paper.stand_ins import true_shape
from strataflow.paper.tables import write_table
from strataflow.structure.gnn.settings import NetworkSettings
from strataflow.structure.products.charts import stereonets
from strataflow.structure.products.drawing import save
from strataflow.structure.products.kent import fit_series, fold_trend
from strataflow.structure.products.lines import default_lines
from strataflow.structure.products.model import Model
from strataflow.structure.products.picture import draw_picture
from strataflow.structure.products.sections import draw_section
from strataflow.structure.synthetic import true_surfaces

FOLD = "A synthetic fold of our own, with the paper's counts, stands in for the paper's."
ANTICLINE = "A synthetic anticline, drilled at one mine and with noisy dips, stands in for the Purcell data."


def _run(files: tuple[Path, ...], network: NetworkSettings | None) -> Run:
    return Run(Model.load(*files[:3]), json.loads(files[3].read_bytes()), network)


def main(*files: Path, case: str, network: NetworkSettings, stand_in: bool) -> None:
    """`files` are the observations, model, surfaces and training metrics of each recipe, then the folder to fill."""
    paper, default, folder = _run(files[:4], network), _run(files[4:8], None), files[-1]
    truth = true_surfaces(true_shape(case)) if stand_in else None
    table, model = case_table(case, paper, default, truth), paper.model
    fits = fit_series(model.observations)
    figures = {"model": draw_picture(model, 1, fold_trend(fits))}
    if case == "fold":
        assert truth
        note = "Where no published value is shown, the choice is ours."
        write_table(parameters(network), folder / "table1", "Hillier, Table 1: the networks' parameters.", note)
        write_table(table, folder / "table2", "Hillier, Table 2: the synthetic fold.", FOLD)
        figures["profiles"] = draw_profiles({"Paper recipe": model, "Default recipe": default.model}, truth)
    else:
        data = ANTICLINE if stand_in else "The data are those of this project."
        write_table(table, folder / "table3", "Hillier, Table 3: the Gaussian mixture on field data.", data)
        lines = default_lines(model.observations, fold_trend(fits))
        figures |= {f"section_{name}": draw_section(model, name, line) for name, line in lines.items()}
        figures |= {"stereonet": stereonets(fits)} if fits else {}
    for name, figure in figures.items():
        save(figure, folder / f"figure{5 if case == 'fold' else 6}_{name}.png")
