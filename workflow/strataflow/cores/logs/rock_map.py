"""Which pixels of a photo are rock, without any labels of the user's.

DINOv2 describes the whole photo patch by patch. A linear probe, fitted to synthetic boxes by `probe.py` and kept in
`rock_map.json`, says which parts of each patch are rock and which lie in a lane. The look and the colours of the
photo's own rock, walls and margins then settle what it is unsure of.
"""

import json
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy import ndimage, special
from torch.nn import functional

from strataflow.cores.dinov2 import Transformer
from strataflow.device import training_device

PROBE = Path(__file__).with_suffix(".json")
PATCH_PX = 14
PARTS = 2  # a patch is called in PARTS x PARTS parts
_PATCHES = 1500  # about four across each lane of a box of eight
_FEWEST_COLUMNS, _MOST_ROWS = 7, 64  # a line scan is seen a stretch at a time
_SURE, _NEAREST, _LIKENESS_WEIGHT = 1.5, 20, 6.0  # log odds; patches; log odds for a cosine of 1
_IMAGENET_MEAN, _IMAGENET_SPREAD = np.array([(123.7, 116.3, 103.5), (58.4, 57.1, 57.4)], np.float32)


def sketch_size(width: int, height: int) -> tuple[int, int]:
    """The width and height, in whole patches of pixels, at which a photo with upright lanes is mapped."""
    columns = max(round((_PATCHES * width / height) ** 0.5), _FEWEST_COLUMNS)
    return columns * PATCH_PX, max(round(columns * height / width), 1) * PATCH_PX


class PatchNetwork:
    """DINOv2 on colour pictures of any size."""

    def __init__(self, weights: Path) -> None:
        self.device = training_device()
        self.transformer = Transformer(weights, self.device)
        places = self.transformer.weights["pos_embed"][:, 1:]
        self.places = places.mT.unflatten(2, (round(places.shape[1] ** 0.5), -1))

    def _stretch(self, sketch: np.ndarray) -> np.ndarray:
        picture = ((sketch - _IMAGENET_MEAN) / _IMAGENET_SPREAD).transpose(2, 0, 1)
        grid = len(sketch) // PATCH_PX, sketch.shape[1] // PATCH_PX
        self.transformer.places = functional.interpolate(self.places, grid, mode="bicubic", antialias=True)
        # Torch's "fast path" holds the whole attention matrix, which for this many patches is the slower way.
        torch.backends.mha.set_fastpath_enabled(False)
        try:
            (tokens,) = self.transformer.tokens(torch.tensor(picture[None], device=self.device))
        finally:
            torch.backends.mha.set_fastpath_enabled(True)
        return tokens[0, 1:].unflatten(0, grid).cpu().numpy()

    def patches(self, sketch: np.ndarray) -> np.ndarray:
        """Features (rows, columns, 384) of a picture, uint8 (14 rows, 14 columns, 3)."""
        rows = np.arange(len(sketch) // PATCH_PX)
        parts = np.array_split(rows, -(-len(rows) // _MOST_ROWS))
        return np.vstack([self._stretch(sketch[part[0] * PATCH_PX : (part[-1] + 1) * PATCH_PX]) for part in parts])


def _colour_evidence(sketch: np.ndarray, rock: np.ndarray) -> np.ndarray:
    """For each pixel, the log of how much commoner its colour is in this photo's `rock` than in the rest."""
    red, green, blue = np.moveaxis(ndimage.gaussian_filter(np.log(sketch + np.float32(12)), (1, 1, 0)), 2, 0)
    axes = ((green - 2.4) / 3.3, 0.5 + (red - green), 0.5 + (green - blue) / 1.6)
    shape = (16, 40, 40)
    bins = np.ravel_multi_index(
        [(axis * count).astype(int) for axis, count in zip(axes, shape, strict=True)], shape, mode="clip"
    )
    inside, outside = (
        ndimage.gaussian_filter(np.bincount(bins.ravel(), share.ravel(), np.prod(shape)).reshape(shape), 0.7).ravel()
        / max(share.sum(), 1)
        for share in (rock, 1 - rock)
    )
    return np.log((inside + 1e-4) / (outside + 1e-4))[bins]


def _likeness_evidence(patches: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """For each patch, how much more it is like this photo's surest rock than its surest walls and margins."""
    flat, odds = patches.reshape(odds.size, -1), odds.ravel()
    flat = flat - flat.mean(0)
    flat /= np.linalg.norm(flat, axis=1, keepdims=True).clip(1e-6)
    kinds = [flat[sure][:: 1 + sure.sum() // _PATCHES] for sure in (odds > _SURE, odds < -_SURE)]
    if min(map(len, kinds)) < _NEAREST:
        return np.zeros(patches.shape[:2], np.float32)
    rock, rest = (np.sort(flat @ kind.T)[:, -_NEAREST:].mean(1) for kind in kinds)
    return _LIKENESS_WEIGHT * (rock - rest).reshape(patches.shape[:2])


def map_rock(sketch: np.ndarray, patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities (height, width) that each pixel of `sketch` is rock, and that it lies in a lane."""
    probe = np.array(json.loads(PROBE.read_bytes()), np.float32)
    rows, columns = patches.shape[:2]
    odds = (patches @ probe[:-1] + probe[-1]).reshape(rows, columns, 2, PARTS, PARTS).transpose(2, 0, 3, 1, 4)
    # The edge of the core looks like a wall, so likeness counts only against rock, and only if all neighbours agree.
    likeness = ndimage.maximum_filter(_likeness_evidence(patches, odds[0].mean((1, 3))), 3)
    odds[0] += likeness.clip(max=0)[:, None, :, None]
    rock, lane = (
        np.asarray(Image.fromarray(part).resize(sketch.shape[1::-1], Image.Resampling.BILINEAR))
        for part in odds.reshape(2, rows * PARTS, columns * PARTS)
    )
    return special.expit(rock + _colour_evidence(sketch, special.expit(2 * rock))), special.expit(lane)
