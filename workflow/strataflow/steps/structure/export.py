from pathlib import Path

from strataflow.structure.products.exports import export
from strataflow.structure.products.model import Model
from strataflow.structure.products.settings import ExportSettings


def main(observations: Path, model: Path, surfaces: Path, exports: Path, *, settings: ExportSettings) -> None:
    export(Model.load(observations, model, surfaces), settings, exports)
