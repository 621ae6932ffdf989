"""Synthetic stuff that is seen in a photo of a core box. Each function gives float RGB (height, width, 3), 0 to 255."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from strataflow.cores.synthetic import core_strip

CARDBOARD, CREAM, FOAM, GREY = (176, 138, 90), (232, 212, 168), (236, 236, 232), (160, 160, 160)
_PACKAGING = (CARDBOARD, CREAM, FOAM, GREY, (110, 78, 48), (214, 160, 116), (212, 172, 164), (150, 100, 80))
_CHARACTERS = list("0123456789012345678901234567 .-/ABCDEHLMNOPRSTWX")


def noise(rng: np.random.Generator, height: int, width: int, down_px: float, across_px: float) -> np.ndarray:
    """Smooth noise (height, width) with a spread near 1, whose blotches have the given size."""
    coarse = rng.standard_normal((int(height / down_px) + 2, int(width / across_px) + 2), np.float32)
    return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def any_colour(rng: np.random.Generator) -> np.ndarray:
    """Mostly a colour of packaging; now and then one of paint or plastic."""
    if rng.random() < 0.2:
        return rng.uniform(40, 200) * rng.uniform(0.7, 1.3, 3)
    return _PACKAGING[rng.integers(len(_PACKAGING))] * rng.uniform(0.93, 1.07, 3) * rng.uniform(0.7, 1.05)


def board(rng: np.random.Generator, height: int, width: int, colour: np.ndarray | tuple[int, ...]) -> np.ndarray:
    """Cardboard, wood, metal or foam: even, with some grain along it, some speckle and some stains."""
    grain, speckle, fibres, light, stain = rng.random(5) ** 3
    shade = 1 + 0.08 * grain * noise(rng, height, width, 150, 2) + 0.05 * speckle * noise(rng, height, width, 1.5, 1.5)
    shade += 0.04 * fibres * noise(rng, height, width, 3, 3) + 0.15 * light * noise(rng, height, width, 120, 60)
    dirt = noise(rng, height, width, 30, 15) + 0.6 * noise(rng, height, width, 3, 3)
    return (shade - 0.4 * stain * (dirt - 1).clip(0, 1))[..., None] * np.asarray(colour, float)


def label(rng: np.random.Generator, height: int, width: int, paper: np.ndarray | tuple[int, ...]) -> np.ndarray:
    """A few lines of lettering."""
    card = Image.new("RGB", (width, height), tuple(int(level) for level in paper))
    size = max(min(height, width) // int(rng.integers(2, 6)), 6)
    lines = ["".join(rng.choice(_CHARACTERS, max(int(1.5 * width / size), 1))) for _ in range(height // size)]
    ink = "black" if np.mean(paper) > 100 else "white"
    ImageDraw.Draw(card).multiline_text((2, 0), "\n".join(lines), ink, ImageFont.load_default(size))
    return np.asarray(card, float)


def ruler(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    """An upright scale bar with figures, or a colour chart."""
    y, x = np.ogrid[:height, :width]
    block = y // rng.integers(3, 14)
    if rng.random() < 0.2:
        return rng.uniform(0, 255, (height, 3))[np.broadcast_to(block // 2, (height, width))]
    bar = label(rng, height, width, FOAM) if rng.random() < 0.5 else np.full((height, width, 3), 240.0)
    bar[(block % 2 == 0) & (x > 0.6 * width)] = 20
    bar[(block // 5 % 2 == 0) & (x > 0.3 * width) & (x <= 0.6 * width)] = (rng.choice([20, 190]), 20, 20)
    return bar


def any_rock(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    """Upright core, from burrowed laminae to massive, mottled or pebbly rock, light or dark, slabbed or round."""
    laminae = core_strip(rng, width, height, rng.choice([0, 0, 0.1, 0.5])).mean(2) / 135 - 1
    bedding, grains, mottles, pebbles, roundness = rng.random(5) ** 2
    shade = 1 + (0.05 + 1.2 * bedding) * laminae + 0.12 * noise(rng, height, width, 2 * width, 9 * width)
    shade += (0.015 + 0.1 * grains) * noise(rng, height, width, 1.3, 1.3)
    for size in (3, 8, 20):
        shade += 0.08 * mottles * noise(rng, height, width, size, size * rng.uniform(1, 4))
    shade += 0.4 * pebbles**2 * (noise(rng, height, width, 5, 6) > 0.8)
    shade *= 1 - 0.7 * roundness * np.linspace(-1, 1, width) ** 2
    tints = np.array([(1, 1, 1), (1, 1, 1.06), (1.1, 1, 0.85), (1.06, 1, 0.94), (0.97, 1, 0.95), (1.25, 0.95, 0.75)])
    return shade[..., None] * rng.choice(tints) * rng.uniform(40, 190)
