"""Turn labelled pictures into one table of tiles and one file of their pixels."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from PIL import Image
from tqdm import tqdm

from strataflow.cores.bioturbation import grade_of_percent, mean_over_beds
from strataflow.cores.columns import CORNERS
from strataflow.cores.images import open_image
from strataflow.cores.labels import as_classes, read_depth_log, read_source
from strataflow.cores.settings import TileSource
from strataflow.cores.tiles import cut_tile, squares_across, squares_along
from strataflow.errors import InputError, listed, suggest
from strataflow.names import respelled

logger = logging.getLogger(__name__)

MAX_TILES = 100_000
_SMALLEST_PX = 16
_TOO_MANY = f"more than {MAX_TILES:,} tiles, which is the limit"

Tile = dict[str, Any]


def _logged_tiles(strip: Any, box: np.ndarray, beds: pd.DataFrame, side_px: float) -> Iterator[Tile]:
    """Tiles down a strip whose top is at the top or the left, each with the mean BI of the beds that it shows."""
    axis = int(box[3] - box[1] >= box[2] - box[0])
    if strip.turns % 4 > 0 and (axis or strip.turns % 4 != 3):
        raise InputError(f"{strip.origin}: a strip with depths cannot be turned. Its top must be at the top or left.")
    logged = beds[beds.well == strip.well].iloc[:, 1:].to_numpy(float)
    for square in squares_along(box, side_px):
        mean = mean_over_beds(logged, *np.interp(square[axis::2], box[axis::2], [strip.top, strip.base]))
        grade = grade_of_percent(mean) if "percent" in beds else np.floor(mean + 0.5)
        label = "" if np.isnan(mean) else f"BI {grade:.0f}"
        yield {"label": label, "turns": axis - 1, **dict(zip(CORNERS, square, strict=True))}


def _tiles_in(picture: Any, image: Image.Image, source: TileSource, beds: Any, tile_cm: float) -> list[Tile]:
    """What to change in a picture's row to make each of its tiles."""
    box = np.array([0, 0, *image.size] if np.isnan(picture.x0) else [picture.x0, picture.y0, picture.x1, picture.y1])
    if (box[:2] < -1).any() or (box[2:] > np.add(image.size, 1)).any():
        raise InputError(
            f"{picture.origin}: the rectangle is outside the photo's {image.width} x {image.height} pixels"
        )
    width, length = sorted(box[2:] - box[:2])
    pixels_per_cm = picture.pixels_per_cm
    if source.depth_log:
        pixels_per_cm = length / (picture.base - picture.top)
    elif np.isnan(pixels_per_cm):
        if length > 3 * width:
            raise InputError(f"{picture.origin}: a strip, not a tile. Give `pixels_per_cm` to have it cut into tiles.")
        return [{}]
    side_px = pixels_per_cm * tile_cm
    if not _SMALLEST_PX <= side_px <= width + 1:
        raise InputError(
            f"{picture.origin}: at {pixels_per_cm:.3g} pixels a cm it is {width / pixels_per_cm:.3g} cm across, "
            f"and a tile of {tile_cm:g} cm has {side_px:.0f} pixels. Check its scale or depths, and `tile_cm`."
        )
    if source.depth_log:
        return list(_logged_tiles(picture, box, beds, side_px))
    return [dict(zip(CORNERS, square, strict=True)) for square in squares_across(box, min(side_px, width))]


def _beds_for(strips: pd.DataFrame, source: TileSource) -> pd.DataFrame | None:
    if not source.depth_log:
        return None
    beds = read_depth_log(source.depth_log, source.depth_unit, source.depth_log_columns)
    beds = beds.assign(well=respelled(beds.well, strips.well))
    wells = beds.well.unique()
    if unlogged := sorted(set(strips.well) - set(wells)):
        raise InputError(
            *(f"{source.depth_log}: no beds for well '{well}'.{suggest(well, wells)}" for well in unlogged)
        )
    return beds


def _cut(source: TileSource, tile_cm: float, problems: list[str]) -> Iterator[tuple[Tile, np.ndarray]]:
    """Each tile of a source with its pixels. Bad pictures are added to `problems`, so that all are named at once."""
    pictures = read_source(source)
    if len(pictures) > MAX_TILES:
        raise InputError(f"{source.path}: {_TOO_MANY}")
    beds = _beds_for(pictures, source)
    unlogged = []
    for file, rows in tqdm(pictures.groupby("file", sort=False), "Cutting tiles", unit="picture", disable=None):
        try:
            image = open_image(str(file))
            for picture in rows.itertuples(index=False):
                for changes in _tiles_in(picture, image, source, beds, tile_cm):
                    tile = cast(Any, picture)._asdict() | changes
                    if not tile["label"]:
                        unlogged.append(tile["path"])
                        continue
                    box = None if np.isnan(tile["x0"]) else [tile[corner] for corner in CORNERS]
                    yield tile, cut_tile(image, box, int(np.nan_to_num(tile["turns"])))
        except InputError as error:
            problems += error.args
    if unlogged:
        paths = listed(dict.fromkeys(unlogged))
        logger.warning("%s: %d tiles are left out for lack of beds, in %s", source.depth_log, len(unlogged), paths)


def _without_overruled(tiles: pd.DataFrame) -> pd.DataFrame:
    """A later source's label replaces an earlier one's for the same pixels. Within a source, they must agree."""
    latest = tiles.source == tiles.groupby("digest").source.transform("max")
    logger.info("%d tiles are labelled again by a later source", (~latest).sum())
    tiles = tiles[latest]
    disputed = tiles[tiles.groupby("digest").label.transform("nunique") > 1]
    if len(disputed):
        raise InputError(
            *(
                f"The same picture has different labels: {listed(copies.origin + ' (' + copies.label + ')')}"
                for _, copies in disputed.groupby("digest", sort=False)
            )
        )
    return tiles


def make_tiles(
    sources: Sequence[TileSource], tile_cm: float, classes: str | Sequence[str] | None, pixels: Path
) -> pd.DataFrame:
    """Write every tile's pixels to a file, and return their table; `slot` is a tile's place in that file."""
    rows: list[Tile] = []
    problems: list[str] = []
    with pixels.open("wb") as file:
        for number, source in enumerate(sources):
            for tile, cut in _cut(source, tile_cm, problems):
                if len(rows) == MAX_TILES:
                    raise InputError(f"{source.path}: {_TOO_MANY}")
                digest = hashlib.sha256(cut.data).hexdigest()
                rows.append(tile | {"source": number, "slot": len(rows), "digest": digest})
                file.write(cut.data)
    if problems or not rows:
        raise InputError(*(problems or [f"{listed(source.path for source in sources)}: no tile has a label"]))
    tiles = pd.DataFrame(rows)
    tiles = _without_overruled(tiles.assign(label=as_classes(tiles, classes)))
    return tiles[["path", "label", "well", "split", *CORNERS, "file", "slot"]].reset_index(drop=True)
