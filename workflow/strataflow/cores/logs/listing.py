"""Which files a log reads, so that the rules notice when any of them changes."""

from pathlib import Path

from strataflow.cores.listings import remembered
from strataflow.cores.logs.settings import PhotoSettings
from strataflow.digests import SourceDigests, code_digest
from strataflow.files import visible_files

_PHOTOS_A_JOB, _MOST_JOBS = 50, 16


def photo_files(settings: PhotoSettings, digests: SourceDigests) -> list[str]:
    """The files in a folder, or those that a table names."""
    if settings.photos.is_dir():
        return [str(file) for file in visible_files(settings.photos)]

    def read() -> list[str]:
        from strataflow.cores.logs.photos import list_photos

        return [str(settings.photos), *(photo.file for photo in list_photos(settings))]

    code = code_digest("strataflow.cores.logs.photos")
    return remembered([settings.model_dump_json(), *digests.of([settings.photos]), code], read)


def batch_count(photos: int) -> int:
    """How many jobs share a log's wells. Each takes seconds to start, and lengthens a run with nothing to do."""
    return min(1 + photos // _PHOTOS_A_JOB, _MOST_JOBS)


def label_files(folder: Path) -> list[Path]:
    """The saved labels, oldest first: the review page puts the time in their names."""
    return [file for file in visible_files(folder) if file.suffix.casefold() == ".csv"]
