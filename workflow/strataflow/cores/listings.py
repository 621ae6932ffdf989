"""Which files a classifier's tiles come from, so that the rules notice when any of them changes."""

import json
from collections.abc import Iterable

from strataflow.cores.settings import TileSource
from strataflow.digests import SourceDigests, code_digest, digest_of
from strataflow.files import write_json
from strataflow.layout import WORK


def _pictures(table: TileSource, digests: SourceDigests) -> list[str]:
    """A table's pictures. They are remembered, so that a run with nothing to do need not import pandas."""
    version = digest_of([table.model_dump_json(), *digests.of([table.path]), code_digest("strataflow.cores.labels")])
    listing = WORK / "listings" / f"{version}.json"
    if not listing.exists():
        from strataflow.cores.labels import read_source

        write_json(listing, read_source(table).file.unique().tolist())
    return json.loads(listing.read_bytes())


def files_of(sources: Iterable[TileSource], digests: SourceDigests) -> list[str]:
    files = []
    for source in sources:
        files += [str(path) for path in (source.path, source.depth_log) if path]
        files += [] if source.path.is_dir() else _pictures(source, digests)
    return files
