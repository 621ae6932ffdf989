from pathlib import Path

from strataflow.benchmarks.settings import BenchmarkSettings
from strataflow.benchmarks.side_by_side import compare_tools
from strataflow.files import write_json


def main(table: Path, *, settings: BenchmarkSettings) -> None:
    write_json(table, compare_tools(settings))
