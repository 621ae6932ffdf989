"""Digests of code and raw input. Snakemake compares times; these let it see every change of content."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from strataflow.errors import InputError
from strataflow.files import visible_files, write_json

PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^\s*from (strataflow[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def digest_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:20]


def _source(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _module(module: str) -> tuple[str, frozenset[str]]:
    """A module's digest, with the templates that share its stem, and the modules of ours that it imports."""
    source = _source(module)
    texts = [file.read_text(encoding="utf-8") for file in sorted(source.parent.glob(f"{source.stem}.*"))]
    named = set()
    for parent, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        named |= {parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))}
    return digest_of(texts), frozenset(name for name in named if name != "strataflow" and _source(name).is_file())


@cache
def code_digest(module: str) -> str:
    """Changes when `module` does, or anything of ours that it reaches through `from strataflow... import`."""
    reached, waiting = set(), {module}
    while waiting:
        reached |= waiting
        waiting = {imported for name in waiting for imported in _module(name)[1]} - reached
    return digest_of(_module(name)[0] for name in sorted(reached))


class SourceDigests:
    """Digests of users' files and folders. A file is read again only when the file system says that it changed."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._known: dict[str, list[str]] = json.loads(store.read_bytes()) if store.exists() else {}
        self._unsaved = False

    def of(self, paths: Iterable[str | Path]) -> list[str]:
        """One digest a path. A folder's covers the names and content of its files."""
        digests: list[str] = []
        problems: list[str] = []
        for path in paths:
            try:
                digests.append(self._folder(Path(path)) if os.path.isdir(path) else self._file(str(path)))  # noqa: PTH112
            except InputError as error:
                problems += error.args
        if problems:
            raise InputError(*problems)
        if self._unsaved:
            write_json(self._store, self._known)
            self._unsaved = False
        return digests

    def _folder(self, folder: Path) -> str:
        return digest_of(part for file in visible_files(folder) for part in (str(file), self._file(str(file))))

    def _file(self, path: str) -> str:
        try:
            status = os.stat(path)  # noqa: PTH116
            # Unlike mtime, ctime cannot be set back, so an older copy moved into place shows.
            stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"
            if self._known.get(path, [""])[0] != stamp:
                with Path(path).open("rb") as file:
                    self._known[path] = [stamp, hashlib.file_digest(file, "sha256").hexdigest()[:20]]
                self._unsaved = True
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        return self._known[path][1]
