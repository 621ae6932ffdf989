"""A well's strip log as a PDF: depth, the photo, the class and its probabilities, side by side."""

import io
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from strataflow.cores.logs.frames import in_photo, upright_pieces
from strataflow.cores.logs.intervals import classes_in, probability_columns
from strataflow.cores.logs.palette import class_colours
from strataflow.cores.logs.pictures import font_file, jpeg, preview
from strataflow.cores.logs.records import Box, Photo
from strataflow.cores.logs.settings import METRES

# Lengths are in points.
_PANELS, _PANEL_WIDTH, _MARGIN, _TOP, _HEIGHT = 3, 183, 26, 745, 705
# Left edge and width.
_TRACKS: dict[str, tuple[float, float]] = {"photo": (36, 44), "class": (83, 18), "probability": (111, 60)}
_SPANS = {"m": (1.5, 0.1), "ft": (5.0, 0.5)}  # of a panel, and between depth marks
_DOUBT = "#b00020"

Preview = Callable[[Photo], Image.Image]


def _heading(canvas: Canvas, title: str, note: str, colours: dict[str, str]) -> None:
    canvas.setFont("DejaVu", 14)
    canvas.drawString(_MARGIN, 808, title)
    canvas.setFont("DejaVu", 7)
    canvas.drawString(_MARGIN, 795, note)
    x, y = float(_MARGIN), 780
    for name, colour in colours.items():
        width = 24 + canvas.stringWidth(name)
        if x + width > A4[0] - _MARGIN:
            x, y = _MARGIN, y - 10
        canvas.setFillColor(colour)
        canvas.rect(x, y - 1, 9, 7, stroke=0, fill=1)
        canvas.setFillColor("black")
        canvas.drawString(x + 12, y, name)
        x += width


def _photos(canvas: Canvas, boxes: Sequence[Box], top_m: float, base_m: float, preview_of: Preview) -> None:
    """The rock between two depths, which fill the panel."""
    left, width = _TRACKS["photo"]
    for box in boxes:
        for piece, depths in zip(upright_pieces(box.survey), box.depths, strict=True):
            shown = np.clip(depths, top_m, base_m)
            if shown[1] - shown[0] < 0.002:
                continue
            piece[1::2] = np.interp(shown, depths, piece[1::2])
            image = preview_of(box.photo)
            scale = np.tile(np.divide(image.size, box.survey.size), 2)
            crop = in_photo(piece, box.survey.size, box.survey.turns)[0] * scale
            picture = image.crop((*np.floor(crop[:2]), *np.ceil(crop[2:]))).rotate(90 * box.survey.turns, expand=True)
            high, low = np.interp(shown, [top_m, base_m], [_TOP, _TOP - _HEIGHT])
            canvas.drawImage(ImageReader(io.BytesIO(jpeg(picture))), left, low, width, high - low)


def _curves(canvas: Canvas, log: pd.DataFrame, top: float, base: float, colours: dict[str, str]) -> None:
    log = log[(log.base > top) & (log.top < base)]
    heights = np.interp(log[["top", "base"]], [top, base], [_TOP, _TOP - _HEIGHT])
    notes = log[["class", "source", "unfamiliar", "depth_doubtful"]].to_numpy()
    for (high, low), chances, (name, source, unfamiliar, doubtful) in zip(
        heights, log[probability_columns(log)].to_numpy(), notes, strict=True
    ):
        bars: list[tuple[float, float, str]] = [(_TRACKS["photo"][0] - 2, 1.5, _DOUBT)] * doubtful
        if name:
            left, width = _TRACKS["probability"]
            bars += [(*_TRACKS["class"], colours[name])]
            bars += zip(left + width * (np.cumsum(chances) - chances), width * chances, colours.values(), strict=True)
        for x, width, colour in bars:
            canvas.setFillColor(colour)
            canvas.rect(x, low, width, high - low, stroke=0, fill=1)
        canvas.setFillColor("black")
        if source == "person" or unfamiliar:
            canvas.drawCentredString(sum(_TRACKS["class"]) + 5, (high + low) / 2 - 2, "?" if unfamiliar else "●")


def _axes(canvas: Canvas, top: float, unit: str) -> None:
    span, mark = _SPANS[unit]
    canvas.setLineWidth(0.3)
    for heading, (left, width) in _TRACKS.items():
        canvas.rect(left, _TOP - _HEIGHT, width, _HEIGHT)
        canvas.drawCentredString(left + width / 2, _TOP + 5, heading)
    for left, text in zip(np.cumsum(_TRACKS["probability"]), "01", strict=True):
        canvas.drawCentredString(left, _TOP - _HEIGHT - 9, text)
    edge = _TRACKS["photo"][0]
    canvas.drawRightString(edge - 5, _TOP + 7, unit)
    for below in np.linspace(0, span, round(span / mark) + 1):
        y = _TOP - _HEIGHT * below / span
        canvas.line(edge - 4, y, edge, y)
        canvas.drawRightString(edge - 5, y - 2, f"{top + below:.1f}")


def write_strip_log(path: Path, boxes: Sequence[Box], log: pd.DataFrame, unit: str, demonstration: bool) -> None:
    """`log` has its depths in `unit`. Stretches without a photo are skipped."""
    rl_config.useA85 = False  # which would re-encode every photo, slowly
    registerFont(TTFont("DejaVu", font_file()))
    well, span, metres = " ".join(boxes[0].photo.well.split()), _SPANS[unit][0], METRES[unit]
    panels: dict[int, list[Box]] = {}
    for box in boxes:
        first, last = (round(depth / metres / span, 4) for depth in (box.photo.top, box.photo.base))
        for number in range(math.floor(first), max(math.ceil(last), math.floor(first) + 1)):
            panels.setdefault(number, []).append(box)
    note = "●  labelled by a person     ?  unlike any tile in training     red bar: depths in doubt     blank: no rock"
    title = well + ("   (demonstration classifier)" if demonstration else "")
    colours, preview_of = class_colours(classes_in(log)), lru_cache(2)(preview)
    canvas = Canvas(str(path), A4, invariant=True)
    canvas.setTitle(well)
    for place, (number, shown) in enumerate(sorted(panels.items())):
        if place % _PANELS == 0:
            if place:
                canvas.showPage()
            _heading(canvas, title, note, colours)
        top = number * span
        canvas.saveState()
        canvas.translate(_MARGIN + place % _PANELS * _PANEL_WIDTH, 0)
        _photos(canvas, shown, top * metres, (top + span) * metres, preview_of)
        _curves(canvas, log, top, top + span, colours)
        _axes(canvas, top, unit)
        canvas.restoreState()
    canvas.save()
