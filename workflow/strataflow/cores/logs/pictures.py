"""Small pictures of a photo: a preview, its overlay of lanes and depths, and its tiles."""

import io
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from strataflow.arrays import load_arrays, save_arrays
from strataflow.cores.images import open_image
from strataflow.cores.logs.cache import cached
from strataflow.cores.logs.frames import in_photo, upright_pieces
from strataflow.cores.logs.records import Box, Photo
from strataflow.cores.logs.settings import METRES
from strataflow.cores.tiles import cut_tile

_PREVIEW_PIXELS, _LONGEST_PX = 2e6, 30_000
_LANE, _ROCK, _DOUBT = "#ffd400", "#00e5ff", "#b00020"


@cache
def font_file() -> Path:
    """Matplotlib's DejaVu Sans, which has the letters of most well names. Found without the slow import."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"


def preview(photo: Photo) -> Image.Image:
    """The photo at about two million pixels."""

    def write(path: Path) -> None:
        image = open_image(photo.file)
        scale = min((_PREVIEW_PIXELS / (image.width * image.height)) ** 0.5, _LONGEST_PX / max(image.size), 2)
        size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
        image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2).save(path, quality=85)

    return open_image(cached("preview.jpg", __name__, [photo.digest], write))


def _draw_overlay(box: Box, unit: str) -> Image.Image:
    photo, survey = box.photo, box.survey
    image = preview(photo)
    scale = np.tile(np.divide(image.size, survey.size), 2)
    draw, font = ImageDraw.Draw(image), ImageFont.truetype(font_file(), 22)

    def tag(x: float, y: float, text: str, anchor: str, colour: str) -> None:
        left, top, right, bottom = draw.textbbox((x, y), text, font, anchor)
        draw.rectangle((left - 3, top - 3, right + 3, bottom + 3), "black")
        draw.text((x, y), text, colour, font, anchor)

    lanes = np.reshape(survey.lanes, (-1, 4)) * scale
    for lane in lanes:
        draw.rectangle(lane.tolist(), outline=_LANE, width=8)
    pieces = in_photo(upright_pieces(survey), survey.size, survey.turns) * scale
    for (x0, y0, x1, y1), depths in zip(pieces, box.depths, strict=True):
        draw.rectangle((x0, y0, x1, y1), outline=_ROCK, width=4)
        if survey.turns % 2:
            ends = [(x0 + 8, y0 + 8, "lt"), (x1 - 8, y1 - 8, "rb")]
        else:
            ends = [((x0 + x1) / 2, y0 + 8, "mt"), ((x0 + x1) / 2, y1 - 8, "mb")]
        for (x, y, anchor), depth in zip(ends[:: -1 if survey.turns > 0 else 1], depths, strict=True):
            tag(x, y, f"{depth / METRES[unit]:.2f}", anchor, _ROCK)
    for number, (x0, y0, x1, y1) in enumerate(lanes, 1):
        tag((x0 + x1) / 2, (y0 + y1) / 2, f"lane {number}", "mm", _LANE)

    lines = [f"{photo.well}   {photo.top / METRES[unit]:.2f}-{photo.base / METRES[unit]:.2f} {unit}   {box.packing}"]
    lines += [sentence for doubt in box.doubts for sentence in doubt.split(". ")]
    sheet = Image.new("RGB", (max(image.width, 900), image.height + 30 * len(lines) + 10), "white")
    sheet.paste(image, (0, sheet.height - image.height))
    for row, line in enumerate(lines):
        ImageDraw.Draw(sheet).text((8, 6 + 30 * row), " ".join(line.split()), _DOUBT if row else "black", font)
    return sheet


def overlay(box: Box, unit: str = "m") -> Path:
    """A JPEG of the photo with its lanes in yellow, in their order, and its rock in blue, with depths."""
    inputs = [box.photo.digest, box.photo.well, box.photo.top, box.photo.base, box.survey, box.depths, box.doubts, unit]
    return cached("overlay.jpg", __name__, [*inputs, box.packing], lambda path: _draw_overlay(box, unit).save(path))


def jpeg(picture: np.ndarray | Image.Image) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.asarray(picture)).save(file, "JPEG", quality=85)
    return file.getvalue()


def thumbnails(photo: Photo, squares: np.ndarray, turns: int) -> list[bytes]:
    """The photo's tiles as JPEGs."""

    def write(path: Path) -> None:
        image = open_image(photo.file)
        tiles = (np.frombuffer(jpeg(cut_tile(image, square, turns)), np.uint8) for square in squares)
        save_arrays(path, {str(number): tile for number, tile in enumerate(tiles)})

    stored, _ = load_arrays(cached("thumbnails.safetensors", __name__, [photo.digest, squares.tolist(), turns], write))
    return [stored[str(number)].tobytes() for number in range(len(squares))]
