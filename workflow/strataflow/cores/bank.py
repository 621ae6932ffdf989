"""The bank of features that training reads. A tile is described once, whatever the seed, labels or project."""

import hashlib
import logging
import os
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from tqdm import tqdm

from strataflow.arrays import load_arrays, save_arrays
from strataflow.cores.backbones import BATCH, MODULES, Features, describe
from strataflow.digests import code_digest, digest_of
from strataflow.errors import InputError
from strataflow.files import written_whole
from strataflow.layout import WORK

logger = logging.getLogger(__name__)


def _cache_folder(root: Path | None, backbone: str, weights: Path) -> Path:
    """Named after the weights and the code, so that an entry can never be stale."""
    with weights.open("rb") as file:
        version = digest_of([hashlib.file_digest(file, "sha256").hexdigest(), code_digest(MODULES[backbone])])
    folder = Path(root or os.environ.get("STRATAFLOW_CACHE") or WORK / "cache") / f"{backbone}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _is_whole(entry: Path) -> bool:
    try:
        return entry.exists() and bool(load_arrays(entry))
    except InputError:
        return False


def fill_bank(bank: Path, tiles: Sequence[np.ndarray], backbone: str, weights: Path, cache: Path | None = None) -> None:
    """Write the features of `tiles`, each uint8 (224, 224, 3), to the folder `bank`. Memory stays flat."""
    cache = _cache_folder(cache, backbone, weights)
    entries = [cache / f"{hashlib.sha256(tile.tobytes()).hexdigest()[:32]}.safetensors" for tile in tiles]
    new = [(entry, tile) for entry, tile in dict(zip(entries, tiles, strict=True)).items() if not _is_whole(entry)]
    logger.info("%d views, of which %d are not yet in %s", len(tiles), len(new), cache)
    for start in tqdm(range(0, len(new), BATCH), "Describing tiles", unit_scale=BATCH, unit="tile", disable=None):
        batch = new[start : start + BATCH]
        features = describe(np.stack([tile for _, tile in batch]), backbone, weights)
        for row, (entry, _) in enumerate(batch):
            with written_whole(entry) as partial:
                save_arrays(partial, {key: array[row] for key, array in features.items()})

    bank.mkdir(parents=True, exist_ok=True)
    columns = {
        key: np.lib.format.open_memmap(bank / f"{key}.npy", "w+", array.dtype, (len(tiles), *array.shape))
        for key, array in load_arrays(entries[0])[0].items()
    }
    for row, entry in enumerate(entries):
        for key, array in load_arrays(entry)[0].items():
            columns[key][row] = array


def open_bank(bank: Path) -> Features:
    """What `fill_bank` wrote. Rows are read from disk as they are used."""
    return {file.stem: np.load(file, mmap_mode="r") for file in sorted(bank.glob("*.npy"))}


def with_mirror_images(tiles: Sequence[np.ndarray], training: np.ndarray) -> list[np.ndarray]:
    """All n tiles, and then those that `training` marks, flipped left to right."""
    return [*tiles, *(tile[:, ::-1] for tile in compress(tiles, training))]
