from pathlib import Path

import pandas as pd

from strataflow.publishing import publish


def main(*tables: Path) -> None:
    publish(tables, replaces=["benchmark/"])
    for table in tables:
        print(f"\n{table.stem}\n{pd.read_json(table).to_string(index=False, na_rep='', float_format='{:.4g}'.format)}")
