from dataclasses import replace
from pathlib import Path

from strataflow.cores.logs.photos import list_photos
from strataflow.cores.logs.records import write_records
from strataflow.cores.logs.settings import PhotoSettings
from strataflow.digests import SourceDigests
from strataflow.layout import DIGESTS


def main(table: Path, *, settings: PhotoSettings) -> None:
    photos = list_photos(settings)
    digests = SourceDigests(DIGESTS).of(photo.file for photo in photos)
    write_records([replace(photo, digest=digest) for photo, digest in zip(photos, digests, strict=True)], table)
