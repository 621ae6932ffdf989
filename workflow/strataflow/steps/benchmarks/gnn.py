from pathlib import Path

from strataflow.benchmarks.gnn import compare_epochs
from strataflow.files import write_json


def main(figures: Path, *, tetrahedra: int) -> None:
    write_json(figures, compare_epochs(tetrahedra))
