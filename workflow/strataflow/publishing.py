"""Copy finished work to `results/`, which then holds one run and nothing of an earlier one."""

import filecmp
import json
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from strataflow.files import write_json
from strataflow.layout import RESULTS, WORK

MANIFEST = RESULTS / ".published.json"


def _files(products: Iterable[Path]) -> dict[str, Path]:
    """Each file of the products, under its name in `results/`."""
    files = (file for product in products for file in (product.rglob("*") if product.is_dir() else [product]))
    return {
        file.relative_to(WORK).as_posix(): file
        for file in files
        if file.is_file() and file.name != ".snakemake_timestamp"
    }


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
    files = _files(products)
    earlier = set(json.loads(MANIFEST.read_bytes())) if MANIFEST.exists() else set()
    outdated = {
        name for name in earlier - set(files) if name.startswith(tuple(replaces)) and ".." not in Path(name).parts
    }
    changed = [
        name for name, file in files.items() if not ((RESULTS / name).is_file() and filecmp.cmp(file, RESULTS / name))
    ]
    # All that needs room comes before any renaming, so a full disk leaves the earlier results whole.
    staging = RESULTS / ".staging"
    staging.mkdir(parents=True, exist_ok=True)
    try:
        for number, name in enumerate(changed):
            shutil.copy2(files[name], staging / str(number))
        for name in changed:
            (RESULTS / name).parent.mkdir(parents=True, exist_ok=True)
        write_json(staging / "manifest", sorted((earlier - outdated) | set(files)))
        write_json(MANIFEST, sorted(earlier | set(files)))
        for name in outdated:
            (RESULTS / name).unlink(missing_ok=True)
        for number, name in enumerate(changed):
            (staging / str(number)).replace(RESULTS / name)
        (staging / "manifest").replace(MANIFEST)
        for name in outdated:
            _remove_empty_folders(name)
    finally:
        shutil.rmtree(staging)
