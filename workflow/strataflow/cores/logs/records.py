"""What is known of a photo before and after its lanes are found, and the tables that carry that between rules."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

Rectangle = tuple[float, float, float, float]  # x0, y0, x1, y1 in the photo's pixels


@dataclass(frozen=True)
class Photo:
    path: str  # as the user gave it
    file: str  # from the project's folder
    origin: str  # where its depths were read, for messages
    well: str
    top: float  # metres
    base: float
    lane_count: int | None = None
    lanes: tuple[Rectangle, ...] = ()  # if the user gave them
    digest: str = ""  # of the file's content


@dataclass(frozen=True)
class Survey:
    """Where a photo's lanes and rock are. Both are listed from the top of the core down."""

    size: tuple[int, int]  # width and height
    turns: int  # quarter turns anticlockwise that bring the top of a lane to the top of the picture
    lanes: tuple[Rectangle, ...]
    rock: tuple[tuple[float, float, float], ...]  # of each piece: its lane, and pixels from that lane's top to its ends


@dataclass(frozen=True)
class Box:
    """A photo whose rock has depths."""

    photo: Photo
    survey: Survey
    depths: tuple[tuple[float, float], ...]  # top and base of each piece of rock, in metres
    packing: str
    pixels_per_cm: float
    doubts: tuple[str, ...] = ()


Record = TypeVar("Record", Photo, Box)


def write_records(records: Sequence[Record], path: Path) -> None:
    pq.write_table(pa.Table.from_pylist([asdict(record) for record in records]), path)


def read_records(kind: type[Record], *paths: Path) -> list[Record]:
    adapter = TypeAdapter(kind)
    return [adapter.validate_python(row) for path in paths for row in pq.read_table(path).to_pylist()]


def by_well(boxes: Sequence[Box]) -> dict[str, list[Box]]:
    """Each well's boxes, from the top down."""
    wells: dict[str, list[Box]] = {}
    for box in sorted(boxes, key=lambda box: (box.photo.well, box.photo.top)):
        wells.setdefault(box.photo.well, []).append(box)
    return wells
