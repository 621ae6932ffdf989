from pathlib import Path

from strataflow.files import file_name
from strataflow.structure.products.drawing import save
from strataflow.structure.products.holes import draw_log, predict_log
from strataflow.structure.products.lines import hole_path
from strataflow.structure.products.model import Model
from strataflow.structure.products.settings import PlannedHole
from strataflow.tables import write_csv


def main(observations: Path, mesh: Path, surfaces: Path, logs: Path, *, holes: dict[str, PlannedHole]) -> None:
    model = Model.load(observations, mesh, surfaces)
    logs.mkdir(exist_ok=True)
    for name, hole in holes.items():
        depths, points = hole_path(hole, model.observations)
        log = predict_log(model, depths, points)
        write_csv(log.round(3), logs / f"{file_name(name)}.csv")
        save(draw_log(model, name, log, depths, points), logs / f"{file_name(name)}.png")
