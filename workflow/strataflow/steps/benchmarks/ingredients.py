from pathlib import Path

from strataflow.benchmarks.ingredients import compare_ingredients
from strataflow.benchmarks.settings import CaseSettings
from strataflow.files import write_json


def main(table: Path, *, settings: CaseSettings) -> None:
    write_json(table, compare_ingredients(settings))
