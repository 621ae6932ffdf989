"""Which files a classifier's tiles come from, so that the rules notice when any of them changes."""

import json
from collections.abc import Callable, Iterable

from strataflow.cores.settings import TileSource
from strataflow.digests import SourceDigests, code_digest, digest_of
from strataflow.files import write_json
from strataflow.layout import WORK


def remembered(version: list[str], list_files: Callable[[], list[str]]) -> list[str]:
    """The files that a table names. They are kept, so that a run with nothing to do need not import pandas."""
    listing = WORK / "listings" / f"{digest_of(version)}.json"
    if not listing.exists():
        write_json(listing, list_files())
    return json.loads(listing.read_bytes())


def _pictures(table: TileSource, digests: SourceDigests) -> list[str]:
    def read() -> list[str]:
        from strataflow.cores.labels import read_source

        return read_source(table).file.unique().tolist()

    return remembered(
        [table.model_dump_json(), *digests.of([table.path]), code_digest("strataflow.cores.labels")], read
    )


def files_of(sources: Iterable[TileSource], digests: SourceDigests) -> list[str]:
    files = []
    for source in sources:
        files += [str(path) for path in (source.path, source.depth_log) if path]
        files += [] if source.path.is_dir() else _pictures(source, digests)
    return files
