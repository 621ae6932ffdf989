"""Synthetic photos of core boxes with a known log, and the example project that is made of them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from strataflow.cores.logs.materials import CARDBOARD, CREAM, FOAM, GREY, board, label, noise, ruler
from strataflow.cores.synthetic import core_strip
from strataflow.cores.synthetic_tiles import write_labelled_tiles
from strataflow.files import file_name
from strataflow.tables import write_csv

Disturbance = Callable[[np.ndarray], np.ndarray | float]  # depths in metres to the fraction that is burrowed

LANE_M, CORE_CM = 0.75, 7.0

_CONFIG = """\
# Synthetic photos of core boxes, logged for bioturbation: see docs/logs.md. Open results/logs/boxes/ after a run.
classifiers:
  bioturbation:
    tiles: data/tiles.csv
    classes: three_class
    demonstration: true    # these tiles are synthetic, and the results say so. Remove this for your own

logs:
  boxes:
    photos: data/photos.csv  # path, well, top, base
    layout: right_to_left    # the top of each box is at its upper right
    classifier: bioturbation
"""


def box_photo(
    rng: np.random.Generator,
    top: float,
    lanes: list[list[tuple[float, float]]],
    disturbed: Disturbance,
    *,
    packed: bool = True,
    lane_m: float = LANE_M,
    pixels_per_cm: float = 20,
    cast: tuple[float, float, float] = (1.0, 1.0, 1.0),
) -> tuple[Image.Image, np.ndarray]:
    """A box whose lanes run from right to left, and their rectangles (n, 4) in that order.

    Each of `lanes` lists its pieces of core as (start, end), in metres from its top. If `packed`, each piece follows
    on from the last in depth; otherwise a gap is lost core.
    """
    px_per_m = 100 * pixels_per_cm
    core, length = round(CORE_CM * pixels_per_cm), round(lane_m * px_per_m)
    wall = core // 4
    span = len(lanes) * (core + wall) + wall
    photo = board(rng, length + 2 * core, span + 2 * core, GREY)
    facets = 1 + 0.1 * noise(rng, length + 2 * wall, span, length, wall / 3)[..., None]
    photo[core : core + len(facets), core:-core] = board(rng, len(facets), span, CARDBOARD) * facets
    rectangles, depth = [], top
    for number, pieces in enumerate(lanes):
        x0, y0 = span - number * (core + wall) - wall, core + wall
        rectangles.append((x0, y0, x0 + core, y0 + length))
        lane = photo[y0 : y0 + length, x0 : x0 + core]
        lane[:] = board(rng, length, core, CREAM)
        for start, end in pieces:
            rows = np.arange(round(start * px_per_m), round(end * px_per_m))
            depth = depth if packed else top + number * lane_m + start
            fraction = np.asarray(disturbed(depth + (np.arange(len(rows)) + 0.5) / px_per_m))
            lane[rows] = core_strip(rng, core, len(rows), fraction, cast)
            lane[rows[[0, 1, -2, -1]]] *= 0.4
            lane[rows, :2] *= 0.4
            lane[rows, -2:] *= 0.4
            depth += end - start
    photo[-5 * core : -core, wall : 3 * wall] = ruler(rng, 4 * core, 2 * wall)
    photo[wall : 3 * wall, span - wall : span + core - wall] = label(rng, 2 * wall, core, FOAM)
    image = Image.fromarray(photo.clip(0, 255).astype(np.uint8))
    ImageDraw.Draw(image).text((wall, wall), f"SYNTHETIC {top:.2f}", "black", ImageFont.load_default(wall))
    return image, np.array(rectangles)


def write_well_photos(
    folder: Path,
    well: str,
    top: float,
    base: float,
    disturbed: Disturbance,
    *,
    seed: int = 0,
    lanes: int = 4,
    pixels_per_cm: float = 20,
) -> pd.DataFrame:
    """Write a well's loosely packed boxes in `folder`/photos, for `layout: right_to_left`.

    Returns their rows for a photos.csv in `folder`: path, well, top and base, in metres.
    """
    rng = np.random.default_rng(seed)
    red, green, blue = rng.uniform(0.85, 1.05) * rng.uniform(0.95, 1.05, 3)
    count = int(np.ceil((base - top) / (0.88 * LANE_M)))
    lengths = rng.uniform(0.94, 1.06, count)
    depths = np.append(top, top + (base - top) * np.cumsum(lengths) / lengths.sum()).round(3)
    (folder / "photos").mkdir(parents=True, exist_ok=True)
    rows = []
    for number, first in enumerate(range(0, count, lanes), 1):
        held = depths[first : first + lanes + 1]
        pieces = [[(LANE_M - length, LANE_M)] for length in np.diff(held)] + [[]] * (lanes + 1 - len(held))
        image, _ = box_photo(rng, held[0], pieces, disturbed, pixels_per_cm=pixels_per_cm, cast=(red, green, blue))
        rows.append({"path": f"photos/{file_name(well)}_{number}.jpg", "well": well, "top": held[0], "base": held[-1]})
        image.save(folder / rows[-1]["path"], quality=85)
    return pd.DataFrame(rows)


def example_disturbance(depths: np.ndarray) -> np.ndarray:
    """Cycles of 1.8 m, in which laminated beds pass down into lightly and then thoroughly burrowed ones."""
    return np.array([0.0, 0.14, 0.7])[(depths % 1.8 // 0.6).astype(int).clip(max=2)]


def write_example(folder: Path, name: str) -> None:
    """The `boxes` example: two wells, and labelled tiles from other wells to train on."""
    wells = [("Synthetic-A", 1200.0, 1204.6), ("Synthetic-B", 1352.4, 1355.0)]
    photos = [write_well_photos(folder / "data", *well, example_disturbance, seed=n) for n, well in enumerate(wells)]
    write_csv(pd.concat(photos), folder / "data/photos.csv")
    write_labelled_tiles(folder / "data", per_class=5)
    (folder / "config/config.yaml").write_text(_CONFIG, encoding="utf-8")
