"""Work on single photos, kept under a digest of all that went into it, so that only a new photo is ever processed.

A rule for each photo would do the same, but would make a run with nothing to do slow.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

from strataflow.digests import code_digest, digest_of
from strataflow.files import written_whole
from strataflow.layout import WORK

CACHE = WORK / "cache"


def cached(name: str, module: str, inputs: Iterable[object], write: Callable[[Path], object]) -> Path:
    """The file that `write` makes from `inputs` with the code of `module`. `name` is KIND.SUFFIX."""
    kind, suffix = name.split(".")
    path = CACHE / kind / f"{digest_of([code_digest(module), *map(repr, inputs)])}.{suffix}"
    if not path.exists():
        with written_whole(path) as partial:
            write(partial)
    return path
