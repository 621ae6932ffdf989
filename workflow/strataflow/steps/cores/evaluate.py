from pathlib import Path

import pandas as pd

from strataflow.arrays import load_arrays
from strataflow.cores.evaluation import predictions, summary
from strataflow.files import write_json
from strataflow.tables import write_csv


def main(split: Path, *files: Path, backbone: str, demonstration: bool) -> None:
    """Score every seed. The predictions are the first seed's, like the classifier: tests never choose between them."""
    *seeds, for_users, for_figures, metrics = files
    tiles = pd.read_parquet(split)
    calls, descriptions = zip(*map(load_arrays, seeds), strict=True)
    classes, first = descriptions[0]["classes"], calls[0]
    table = predictions(tiles, classes, first["probabilities"], first["unfamiliar"])
    write_csv(table, for_users)
    table.assign(slot=tiles.slot, confidence=first["probabilities"].max(1)).to_parquet(for_figures)
    figures = summary(tiles, classes, [seed["probabilities"] for seed in calls])
    training = [description["training"] for description in descriptions]
    write_json(metrics, {"demonstration": demonstration, "backbone": backbone, **figures, "seeds": training})
