"""Choose what the report shows of the published files. It goes by their kind, not by the rule that made them."""

import csv
import io
import json
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from PIL import Image

from strataflow.files import visible_files
from strataflow.report.strips import Strip

MOST_LOGS, MOST_TABLES, MOST_LINKS, MOST_ROWS = 24, 4, 200, 8  # of one model, classifier or log
MOST_PICTURES = {".png": 16, ".jpg": 2}  # likewise; photos come by the thousand
MOST_BYTES = 30_000_000  # of pictures and 3D views in the whole page; later ones are linked
LARGE_PICTURE = 500_000  # bytes, above which a picture is stored as a smaller JPEG
LEADING = ("model", "section", "map", "misfits", "stereonet", "confusion")  # figures that begin so come first


@dataclass(frozen=True)
class File:
    name: str  # within its chapter
    link: str  # from results/
    picture: str = ""  # as a data URL
    rows: list[list[str]] = field(default_factory=list)  # the head of a table
    strip: Strip | None = None


@dataclass
class Chapter:
    """All that belongs to one `SECTION/NAME`."""

    section: str
    name: str
    metrics: Mapping[str, Any]
    scene: dict[str, Any] | None = None
    figures: list[File] = field(default_factory=list)
    logs: list[File] = field(default_factory=list)
    tables: list[File] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    unlisted: int = 0


def _data_url(path: Path) -> str:
    content, kind = path.read_bytes(), "png" if path.suffix == ".png" else "jpeg"
    if len(content) > LARGE_PICTURE:
        with Image.open(path) as picture, io.BytesIO() as smaller:
            picture.thumbnail((2000, 6000))
            picture.convert("RGB").save(smaller, "jpeg", quality=85)
            content, kind = smaller.getvalue(), "jpeg"
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def _head(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(islice(csv.reader(file), MOST_ROWS + 1))


def _rank(path: Path) -> tuple[int, int, Path]:
    return (
        next((n for n, word in enumerate(LEADING) if path.stem.startswith(word)), len(LEADING)),
        len(path.parts),
        path,
    )


def _fill(chapter: Chapter, work: Path, paths: set[Path], room: int) -> int:
    """Add the chapter's files, and return the bytes that the page still has room for."""
    folder = work / chapter.section / chapter.name
    for path in sorted(paths, key=_rank):
        file = File(path.relative_to(folder).as_posix(), quote(path.relative_to(work).as_posix()))
        chapter.files.append(file)
        if path.suffix in MOST_PICTURES and room > 0:
            if sum(shown.name.endswith(path.suffix) for shown in chapter.figures) < MOST_PICTURES[path.suffix]:
                chapter.figures.append(replace(file, picture=_data_url(path)))
                room -= len(chapter.figures[-1].picture)
        elif path.suffix == ".csv" and path.with_suffix(".las") in paths:
            if len(chapter.logs) < MOST_LOGS and (strip := Strip.read(path)):
                chapter.logs.append(replace(file, strip=strip))
        elif path.suffix == ".csv" and len(chapter.tables) < MOST_TABLES:
            chapter.tables.append(replace(file, rows=_head(path)))
    chapter.unlisted = max(0, len(paths) - MOST_LINKS)
    chapter.files = sorted(chapter.files, key=lambda file: (file.name.count("/"), file.name))[:MOST_LINKS]
    return room


def chapters_of(work: Path, metrics: Mapping[str, Any], products: Iterable[Path], scenes: list[Path]) -> list[Chapter]:
    """One chapter for each `work/SECTION/NAME` that has products: its pictures, logs, the heads of its CSVs, links."""
    grouped: dict[tuple[str, ...], set[Path]] = {}
    for product in products:
        for path in visible_files(product) if product.is_dir() else [product]:
            grouped.setdefault(path.parent.relative_to(work).parts[:2], set()).add(path)
    chapters, room = [], MOST_BYTES
    for place, paths in grouped.items():
        section, name = (*place, "", "")[:2]
        chapter = Chapter(section, name, metrics.get(section, {}).get(name, {}))
        for scene in scenes:
            if scene.parent == work.joinpath(*place) and room > 0:
                chapter.scene, room = json.loads(scene.read_bytes()), room - scene.stat().st_size
        room = _fill(chapter, work, paths, room)
        chapters.append(chapter)
    return chapters
