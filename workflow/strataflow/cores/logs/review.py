"""The page on which a geologist labels and corrects tiles."""

import base64
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Template

from strataflow.cores.columns import CORNERS
from strataflow.cores.logs.intervals import classes_in, probability_columns
from strataflow.cores.logs.palette import COLOURS
from strataflow.cores.logs.pictures import thumbnails
from strataflow.cores.logs.records import Photo
from strataflow.cores.logs.settings import METRES
from strataflow.cores.settings import NOT_CORE, SCHEMES
from strataflow.digests import digest_of


def varied(embeddings: np.ndarray, count: int) -> list[int]:
    """Rows that stand for the rest: each is typical of a cluster, and each next one is least like those before it."""
    from sklearn.cluster import KMeans

    distinct = np.unique(embeddings, axis=0, return_index=True)[1]
    clusters = KMeans(min(count, len(distinct)), n_init=1, max_iter=10, random_state=0).fit(embeddings[distinct])
    sizes = np.bincount(clusters.labels_, minlength=clusters.n_clusters)
    typical = distinct[clusters.transform(embeddings[distinct]).argmin(0)[np.argsort(-sizes, kind="stable")]]
    likeness = embeddings[typical] @ embeddings[typical].T
    order, nearest = [], np.full(len(typical), -np.inf)
    for _ in typical:
        order.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, likeness[order[-1]])
        nearest[order[-1]] = np.inf
    return list(dict.fromkeys(typical[order].tolist()))


def to_review(calls: pd.DataFrame, count: int) -> pd.DataFrame:
    """The least certain tiles first, an unfamiliar one counting as a toss-up. With no classifier, a varied batch."""
    if calls.empty:
        return calls
    if "embedding" in calls:
        sample = calls[calls.embedding.map(len) > 0]
        sample = sample.iloc[:: 1 + len(sample) // 5000]
        embeddings = np.array([np.frombuffer(row, np.float16) for row in sample.embedding], np.float32)
        return sample.iloc[varied(embeddings, count)] if len(sample) else sample
    likeliest = calls[probability_columns(calls)].max(axis=1)
    return calls.loc[
        likeliest.mask(calls.unfamiliar, np.minimum(likeliest, 0.5 + likeliest / 100)).nsmallest(count).index
    ]


def _seen_from(folder: Path, file: Path) -> str:
    """A path for a table in `folder`, which holds good when the project is moved."""
    return (file if file.is_absolute() else Path(os.path.relpath(file, folder))).as_posix()


def _cards(calls: pd.DataFrame, chosen: pd.DataFrame, photos: Mapping[str, Photo], folder: Path, unit: str) -> list:
    pictures: dict[int, bytes] = {}
    for file, tiles in calls[calls.file.isin(chosen.file)].groupby("file"):
        cut = thumbnails(photos[str(file)], tiles[CORNERS].to_numpy(int), int(tiles.turns.iloc[0]))
        pictures |= {row: picture for row, picture in zip(tiles.index, cut, strict=True) if row in chosen.index}
    return [
        {
            "path": _seen_from(folder, Path(tile["file"])),
            "well": tile["well"],
            "box": [tile[corner] for corner in CORNERS],
            "turns": tile["turns"],
            "depth": f"{tile['top'] / METRES[unit]:.2f}–{tile['base'] / METRES[unit]:.2f} {unit}",
            "chances": [round(tile[name], 3) for name in probability_columns(calls)],
            "unfamiliar": tile.get("unfamiliar", False),
            "heat": list(tile.get("heat", b"")),
            "picture": base64.b64encode(pictures[row]).decode(),
        }
        for row, tile in chosen.to_dict("index").items()
    ]


def review_page(
    name: str,
    calls: pd.DataFrame,
    chosen: pd.DataFrame,
    photos: Sequence[Photo],
    *,
    classes: Sequence[str],
    open_ended: bool,
    folder: Path,
    unit: str,
) -> str:
    """HTML that needs no other file, for the `chosen` rows of `calls`.

    Labels are saved for `folder`. If `open_ended`, the page lets a person add to the `classes`, and offers the
    three grades of bioturbation until some other class is in use.
    """
    if open_ended and set(classes) <= set(SCHEMES["three_class"]):
        classes = [*classes, *SCHEMES["three_class"]]
    review = {
        "name": name,
        "folder": folder.as_posix(),
        "classes": list(dict.fromkeys(classes)),
        "notCore": NOT_CORE,
        "called": classes_in(calls),
        "openEnded": open_ended,
        "colours": COLOURS,
        "tiles": _cards(calls, chosen, {photo.file: photo for photo in photos}, folder, unit),
        # Unsaved labels wait in the browser under this key, apart from those of other projects.
        "key": digest_of([name, *(photo.digest for photo in photos[:1])]),
    }
    template = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(review=review)
