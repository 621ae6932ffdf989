from pathlib import Path

import pandas as pd

from strataflow.files import write_json
from strataflow.structure.validation import summarise
from strataflow.tables import write_csv


def main(*files: Path) -> None:
    *folds, table, metrics = files
    errors = pd.concat(map(pd.read_parquet, folds))
    write_csv(errors, table)
    figures = summarise(errors)
    write_json(metrics, {"cross_validation": figures})
    if "mean_m" in figures:
        print(f"{table.parent.name}: contacts that were left out lie {figures['mean_m']:.3g} m from their surfaces")
