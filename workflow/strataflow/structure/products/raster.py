"""Triangles drawn with a depth buffer in plain NumPy, so that a 3D picture needs neither OpenGL nor a display."""

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter


def _runs(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every whole number from each start up to its stop, and how many that makes for each."""
    counts = (stops - starts).clip(0)
    return np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts), counts


class Canvas:
    """Points are in pixels: rightwards, downwards and towards the eye."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.nearness = np.full(width * height, -np.inf, np.float32)
        self.paint = np.zeros(width * height, np.int16)  # indexes the palette
        self.light = np.ones(width * height, np.float32)

    def draw(self, points: np.ndarray, triangles: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Claim the pixels where these triangles are nearest so far.

        Returns those pixels, and `values` (points, k) interpolated to them, for the caller to set paint and light.
        """
        triangles = np.take_along_axis(triangles, points[triangles, 1].argsort(axis=1), axis=1)
        x, y = points[triangles, 0].T, points[triangles, 1].T
        dx, dy = x[1:] - x[0], y[1:] - y[0]
        area = dx[0] * dy[1] - dx[1] * dy[0]
        first, last = np.ceil(y[[0, 2]]).clip(0, self.height).astype(int)
        row, counts = _runs(first, np.where(np.abs(area) > 1e-9, last, first))
        owner = np.arange(len(triangles)).repeat(counts)
        # Each row runs between the edge from top to bottom and one of the two shorter edges.
        upper = (row >= y[1, owner]).astype(int)
        ends = [
            x[a, owner] + (row - y[a, owner]) * (x[b, owner] - x[a, owner]) / (y[b, owner] - y[a, owner])
            for a, b in ((0, 2), (upper, upper + 1))
        ]
        left, right = np.ceil(np.sort(ends, axis=0)).clip(0, self.width).astype(int)
        column, counts = _runs(left, right)

        corners = np.column_stack([points[:, 2], values])[triangles[owner]]
        rises = (corners[:, 1:] - corners[:, :1]) / area[owner, None, None]
        rightwards = rises[:, 0] * dy[1, owner, None] - rises[:, 1] * dy[0, owner, None]
        downwards = rises[:, 1] * dx[0, owner, None] - rises[:, 0] * dx[1, owner, None]
        at_left = corners[:, 0] + rightwards * (left - x[0, owner])[:, None] + downwards * (row - y[0, owner])[:, None]
        at_left, rightwards = at_left.astype(np.float32), rightwards.astype(np.float32)

        run, steps = np.arange(len(row)).repeat(counts), (column - left.repeat(counts)).astype(np.float32)
        pixels, nearness = column + (row * self.width).repeat(counts), at_left[run, 0] + steps * rightwards[run, 0]
        np.maximum.at(self.nearness, pixels, nearness)
        won = nearness == self.nearness[pixels]
        return pixels[won], at_left[run[won], 1:] + steps[won, None] * rightwards[run[won], 1:]

    def image(self, palette: np.ndarray) -> Image.Image:
        """With `palette` (paints, rgb), dark outlines, soft shadow in hollows and a clear background."""
        shape = self.height, self.width
        covered = np.isfinite(self.nearness).reshape(shape)
        nearness = np.where(covered, self.nearness.reshape(shape), 0)
        paint, light = np.where(covered, self.paint.reshape(shape), -1), self.light.reshape(shape).copy()
        reach = self.width // 25
        around = uniform_filter(nearness, reach) / uniform_filter(covered.astype(np.float32), reach).clip(1e-3)
        light *= 1 - 0.4 * np.tanh((around - nearness).clip(0) / reach)
        outline = np.zeros(shape, bool)
        for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
            edge = (paint[here] != paint[there]) | (np.abs(nearness[here] - nearness[there]) > reach / 2)
            outline[here] |= edge
        light[outline] *= 0.35
        pixels = np.empty((*shape, 4), np.uint8)
        pixels[..., :3] = (palette.astype(np.float32).take(paint, axis=0) * light[..., None]).clip(0, 255)
        pixels[..., 3] = np.uint8(255) * (covered | outline)
        return Image.fromarray(pixels)
