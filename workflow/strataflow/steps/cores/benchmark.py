from pathlib import Path

from strataflow.cores.benchmark import compare
from strataflow.files import write_json


def main(weights: Path, rows: Path) -> None:
    write_json(rows, compare(weights))
