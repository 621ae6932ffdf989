from pathlib import Path

from strataflow.cores.logs.intervals import classes_in, logged_tiles, probability_columns, read_calls, read_labels
from strataflow.cores.settings import NOT_CORE, names_of


def main(*files: Path, labels: list[Path], classes: str | list[str] | None) -> None:
    *batches, logged, intervals = files
    calls = read_calls(batches)
    tiles = logged_tiles(calls, read_labels(labels, classes, classes_in(calls)), names_of(classes))
    tiles.to_parquet(logged)
    rock = tiles[~tiles["class"].isin(["", NOT_CORE])].rename(columns={"well": "hole"})
    rock[["hole", "top", "base", "class", *probability_columns(rock)]].to_parquet(intervals, index=False)
