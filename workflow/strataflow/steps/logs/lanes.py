from pathlib import Path

from strataflow.cores.logs.boxes import batch_of, read_boxes
from strataflow.cores.logs.records import Photo, read_records, write_records
from strataflow.cores.logs.settings import BoxSettings


def main(photos: Path, weights: Path, boxes: Path, *, settings: BoxSettings, batch: int, batches: int) -> None:
    write_records(read_boxes(batch_of(read_records(Photo, photos), batch, batches), settings, weights), boxes)
