"""Small rules about files that both branches keep."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


def is_visible(name: str) -> bool:
    """False for what operating systems and editors leave among users' files."""
    return not name.startswith(".") and name.casefold() not in _CLUTTER


def visible_files(folder: Path) -> list[Path]:
    """Every visible file below `folder`, in order."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(filter(is_visible, folders))
        found += (Path(parent, name) for name in sorted(filter(is_visible, names)))
    return found


def file_name(name: str) -> str:
    """A user's name as one file name: what a file system would act on is percent-encoded, the rest is kept."""
    return re.sub(r'[\x00-\x1f/\\:*?"<>|%]|^\.', lambda match: quote(match[0], safe="").replace(".", "%2E"), name)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A hidden file to write, which then takes the place of `path`: no kill, and no other process, sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    with written_whole(path) as partial:
        partial.write_text(json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n", encoding="utf-8")
