from pathlib import Path

import pandas as pd


def main(*files: Path) -> None:
    """The rows that `dvc plots` draws: each model's losses, and each classifier's calls on its test tiles."""
    *tables, folder = files
    for kind in ("losses", "calls"):
        (folder / kind).mkdir(parents=True)
    for table in tables:
        rows = pd.read_parquet(table)
        if table.stem == "calls":
            rows = rows.loc[rows.split == "test", ["label", "predicted"]]
        else:
            terms = rows.set_index("epoch").drop(columns="validation", errors="ignore")
            rows = terms.ffill().sum(axis=1).reset_index(name="loss")
        rows.to_json(folder / table.stem / f"{table.parent.name}.json", orient="records")
