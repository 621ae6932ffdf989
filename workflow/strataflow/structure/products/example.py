"""The `exports` example: a synthetic faulted fold, with everything that a user can take from it."""

from pathlib import Path
from typing import get_args

from strataflow.structure.products.settings import Format
from strataflow.structure.synthetic import write_case, write_config


def write_example(folder: Path, name: str) -> None:
    products = {
        "withheld": "holdout.csv",
        "sections": {"A": [[0, 100], [200, 100]], "dogleg": [[0, 30], [120, 70], [180, 200]]},
        "planned_holes": {
            "PH1": {"collar": [60, 100], "length": 115},
            "PH2": {"collar": [150, 100], "length": 125, "azimuth": 270, "dip": 65, "survey": [[125, 260, 50]]},
        },
        "exports": list(get_args(Format)),
        "block_size": [5, 5, 2],
    }
    write_config(folder, {name: write_case(folder, "faulted") | products})
