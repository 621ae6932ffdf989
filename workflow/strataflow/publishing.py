"""Copy finished work to `results/`, which then holds one run and nothing of an earlier one."""

import filecmp
import json
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from strataflow.files import write_json
from strataflow.layout import RESULTS, WORK

MANIFEST = RESULTS / ".published.json"
SUMMARIES = ("metrics.json", "report.html")


def _names(products: Iterable[Path]) -> set[str]:
    """Each file of the products, from `work/`. As text, since every run handles them all and Path is slow."""
    names = set()
    for product in products:
        if product.is_file():
            names.add(product.relative_to(WORK).as_posix())
        for parent, _, files in os.walk(product):
            folder = Path(parent).relative_to(WORK).as_posix()
            names.update(f"{folder}/{file}" for file in files if file != ".snakemake_timestamp")
    return names


def _is_published(name: str) -> bool:
    try:
        return filecmp.cmp(f"{WORK}/{name}", f"{RESULTS}/{name}")
    except FileNotFoundError:
        return False


def _remove_empty_folders(name: str) -> None:
    for folder in (RESULTS / name).parents:
        if folder == RESULTS or not folder.is_dir() or any(folder.iterdir()):
            break
        folder.rmdir()


def publish(products: Iterable[Path], replaces: Sequence[str]) -> None:
    """Publish `products`, files or folders in `work/`, under the same names in `results/`.

    Files published earlier whose names begin with one of `replaces` go, unless they are among the products.
    Files that users put in `results/` are never removed.
    """
    names = _names(products)
    earlier = set(json.loads(MANIFEST.read_bytes())) if MANIFEST.exists() else set()
    outdated = {name for name in earlier - names if name.startswith(tuple(replaces)) and ".." not in Path(name).parts}
    changed = [name for name in names if name not in SUMMARIES and not _is_published(name)]
    changed += [name for name in SUMMARIES if name in names and (changed or outdated or not _is_published(name))]
    # All that needs room comes before any renaming, so a full disk leaves the earlier results whole.
    staging = RESULTS / ".staging"
    staging.mkdir(parents=True, exist_ok=True)
    try:
        for number, name in enumerate(changed):
            shutil.copy2(WORK / name, staging / str(number))
        for name in changed:
            (RESULTS / name).parent.mkdir(parents=True, exist_ok=True)
        write_json(staging / "manifest", sorted((earlier - outdated) | names))
        write_json(MANIFEST, sorted(earlier | names))
        # Every old file goes before any new one comes, so a kill here leaves part of one run and never a mix of two.
        # The summaries are the first to go and the last to come: with them there, all is there.
        for name in sorted([*outdated, *changed], key=SUMMARIES.__contains__, reverse=True):
            (RESULTS / name).unlink(missing_ok=True)
        for number, name in enumerate(changed):
            (staging / str(number)).replace(RESULTS / name)
        (staging / "manifest").replace(MANIFEST)
        for name in outdated:
            _remove_empty_folders(name)
    finally:
        shutil.rmtree(staging)
