from pathlib import Path

import pandas as pd

from strataflow.arrays import save_arrays
from strataflow.checkpoints import checkpoint_for
from strataflow.cores.bank import open_bank
from strataflow.cores.settings import FineTuning
from strataflow.cores.training import train_classifier


def main(
    split: Path,
    pixels: Path,
    bank: Path,
    weights: Path,
    trained: Path,
    called: Path,
    *,
    backbone: str,
    head: FineTuning | str,
    classes: list[str],
    tile_cm: float,
    demonstration: bool,
    seed: int,
) -> None:
    tiles, features = pd.read_parquet(split), open_bank(bank)
    with checkpoint_for(trained, __name__, [split, pixels, weights], head, classes, seed) as checkpoint:
        classifier, record = train_classifier(
            tiles,
            features,
            weights,
            backbone=backbone,
            head=head,
            classes=classes,
            tile_cm=tile_cm,
            demonstration=demonstration,
            seed=seed,
            checkpoint=checkpoint,
        )
        classifier.save(trained)
    calls = classifier.classify({key: array[: len(tiles)] for key, array in features.items()})
    description = {"classes": classifier.classes, "training": {"seed": seed, **record}}
    save_arrays(called, {"probabilities": calls.probabilities, "unfamiliar": calls.unfamiliar}, description)
