from pathlib import Path

import pandas as pd

from strataflow.cores.logs.export import for_users, lanes_table, log_metrics, write_wells
from strataflow.cores.logs.records import Box, read_records
from strataflow.files import write_json
from strataflow.tables import write_csv


def main(logged: Path, *files: Path, unit: str, las_step: float) -> None:
    *batches, lanes, all_tiles, metrics = files
    boxes = sorted(read_records(Box, *batches), key=lambda box: (box.photo.well, box.photo.top))
    tiles = pd.read_parquet(logged)
    write_wells(lanes.parent, boxes, tiles, unit, las_step)
    write_csv(lanes_table(boxes), lanes)
    write_csv(for_users(tiles, unit), all_tiles)
    write_json(metrics, log_metrics(boxes, tiles))
