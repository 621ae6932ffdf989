from pathlib import Path

from strataflow.files import write_json
from strataflow.structure.observations import Observations
from strataflow.structure.products.requests import check_requests
from strataflow.structure.products.settings import ProductSettings


def main(observations: Path, passed: Path, *, settings: ProductSettings, dem: Path | None) -> None:
    check_requests(settings, Observations.load(observations), dem)
    write_json(passed, {})
