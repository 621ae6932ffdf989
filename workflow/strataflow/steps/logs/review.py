from pathlib import Path

import pandas as pd

from strataflow.cores.logs.intervals import classes_in, read_calls
from strataflow.cores.logs.records import Photo, read_records
from strataflow.cores.logs.review import review_page, to_review


def main(
    photos: Path, logged: Path, *files: Path, name: str, count: int, open_ended: bool, folder: Path, unit: str
) -> None:
    *batches, page = files
    calls, tiles = read_calls(batches), pd.read_parquet(logged)
    html = review_page(
        name,
        calls,
        to_review(calls.drop(tiles.index[tiles.source == "person"]), count),
        read_records(Photo, photos),
        classes=classes_in(tiles),
        open_ended=open_ended,
        folder=folder,
        unit=unit,
    )
    page.write_text(html, encoding="utf-8")
