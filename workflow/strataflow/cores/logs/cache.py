"""Work on single photos, kept under a digest of all that went into it, so that only a new photo is ever processed.

A rule for each photo would do the same, but would make a run with nothing to do slow.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from strataflow.digests import code_digest, digest_of
from strataflow.layout import WORK

CACHE = WORK / "cache"


def cached(name: str, module: str, inputs: Iterable[object], write: Callable[[Path], object]) -> Path:
    """The file that `write` makes from `inputs` with the code of `module`. `name` is KIND.SUFFIX."""
    kind, suffix = name.split(".")
    path = CACHE / kind / f"{digest_of([code_digest(module), *map(repr, inputs)])}.{suffix}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{os.getpid()}-{path.name}")
        write(partial)
        partial.replace(path)
    return path
