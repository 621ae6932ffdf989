"""The one reader of users' photos."""

import logging
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from strataflow.errors import InputError, listed
from strataflow.files import visible_files

logger = logging.getLogger(__name__)

# A 2,000 x 250,000 line scan, which takes 2 GB once decoded. Pillow's own guard stops at a third of this.
MAX_PIXELS = 500_000_000
Image.MAX_IMAGE_PIXELS = MAX_PIXELS

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})


def _eight_bit(image: Image.Image) -> Image.Image:
    """Deep grey, scaled; Pillow's `convert` would clip it to white."""
    levels = np.asarray(image)
    brightest = float(levels.max())
    # Scanners store 12-bit readings in 16-bit files, and floats run from 0 to 1.
    white = next((full for full in (1, 255, 4095, 65535) if brightest <= full), brightest)
    grey = np.empty(levels.shape, np.uint8)
    for row in range(0, len(levels), 1024):
        grey[row : row + 1024] = (levels[row : row + 1024] * np.float32(255 / white)).clip(0, 255).round()
    return Image.fromarray(grey)


def open_image(path: str | Path) -> Image.Image:
    """A photo, upright and as 8-bit RGB. It is decoded whole, since nothing less finds a file that was cut short."""
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning), Image.open(path) as file:
            file.load()
            ImageOps.exif_transpose(file, in_place=True)
            image = _eight_bit(file) if file.mode.startswith(("I", "F")) else file
            return image if image.mode == "RGB" else image.convert("RGB")
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise InputError(f"{path}: more than {MAX_PIXELS:,} pixels, which is the limit. Cut it into parts.") from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: not an image that can be read") from None
    except (OSError, SyntaxError, ValueError) as error:  # Pillow's decoders raise all three
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or f'damaged image: {error}'}") from None


def pictures_in(folder: Path) -> list[Path]:
    """Every picture below `folder`, in order. Other files are named in a warning."""
    files = visible_files(folder)
    if others := [file for file in files if file.suffix.casefold() not in IMAGE_SUFFIXES]:
        logger.warning(
            "%s: not read, since they are not %s: %s", folder, listed(sorted(IMAGE_SUFFIXES)), listed(others)
        )
    return [file for file in files if file.suffix.casefold() in IMAGE_SUFFIXES]
