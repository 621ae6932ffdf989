"""The 3D picture: a block diagram with one corner cut out, beside the surfaces and their data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyvista as pv
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

from strataflow.structure.geometry import in_plane
from strataflow.structure.observations import VECTOR, XYZ
from strataflow.structure.products.drawing import (
    DPI,
    INK,
    axes_at,
    legend_of,
    outcrop,
    scale_note,
    sheet,
    symbol,
    thinned,
    trace,
)
from strataflow.structure.products.model import FAULT, Model, rgb
from strataflow.structure.products.raster import Canvas

WIDTH = 800  # pixels of each of the two views
FINER = 1.5  # they are drawn this much larger and then shrunk, which smooths their edges
MARGIN = 60  # pixels, for the axes' labels
SAMPLES = 64  # along each side of a patch of the block
LAMP = np.array([0.2, -0.52, 0.83])  # from the south and above


@dataclass(frozen=True)
class Camera:
    """An orthographic view from the south-east, which fits the bounds into the picture."""

    matrix: np.ndarray  # (3, 3): from metres to pixels rightwards, downwards and towards the eye
    middle: np.ndarray
    size: np.ndarray  # pixels across and down
    stretch: np.ndarray  # the exaggeration along x, y and z

    @classmethod
    def of(cls, bounds: np.ndarray, exaggeration: float, azimuth: float, elevation: float = 24) -> "Camera":
        turn, tilt = np.radians([azimuth, elevation])
        eye = np.array([np.sin(turn) * np.cos(tilt), np.cos(turn) * np.cos(tilt), np.sin(tilt)])
        right, stretch = np.array([-np.cos(turn), np.sin(turn), 0]), np.array([1, 1, exaggeration])
        matrix = np.array([right, np.cross(right, eye), eye]) * stretch
        span = np.abs(matrix[:2]) @ np.ptp(bounds, axis=0)
        scale = (WIDTH - 2 * MARGIN) / span.max()
        size = np.array([WIDTH, round(scale * span[1]) + MARGIN])
        return cls(scale * matrix, bounds.mean(axis=0), size, stretch)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return (points - self.middle) @ self.matrix.T + [*self.size / 2, 0]

    def light(self, points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
        """The brightness at each point, of whichever side faces the eye."""
        a, b, c = (points * self.stretch)[triangles].swapaxes(0, 1)
        facets = np.cross(b - a, c - a)
        facets *= np.copysign(1, facets @ (self.matrix[2] / self.stretch))[:, None]
        normals = np.column_stack([np.bincount(triangles.ravel(), part.repeat(3), len(points)) for part in facets.T])
        return 0.62 + 0.47 * (normals @ LAMP / np.linalg.norm(normals, axis=1).clip(1e-30)).clip(-0.3)


def _block_faces(model: Model) -> Iterator[np.ndarray]:
    """Grids of points (SAMPLES, SAMPLES, 3) on every face that shows of the block without its south-east corner."""
    (west, south, base), (east, north, _) = model.observations.bounds
    x, y = (west + east) / 2, (south + north) / 2
    u, v = (share[..., None] for share in np.meshgrid(*[np.linspace(0, 1, SAMPLES)] * 2))

    def ground(places: np.ndarray) -> np.ndarray:
        return model.ground(places.reshape(-1, 2)).reshape(u.shape)

    def level(corner: tuple[float, float]) -> np.ndarray:
        return corner + np.dstack([u, v]) * [x - west, y - south]

    floor = base + 0.4 * (ground(level((x, south))).min() - base)
    for corner in ((west, south), (west, y), (x, y)):
        yield np.dstack([level(corner), ground(level(corner))])
    yield np.dstack([level((x, south)), np.full(u.shape, floor)])
    walls = [
        ((west, south), (x, south), base, None),
        ((x, south), (x, y), floor, None),
        ((x, y), (east, y), floor, None),
        ((east, y), (east, north), base, None),
        ((x, south), (east, south), base, floor),
        ((east, south), (east, y), base, floor),
    ]
    for start, end, bottom, top in walls:
        places = start + u * np.subtract(end, start)
        yield np.dstack([places, bottom + v * ((ground(places) if top is None else top) - bottom)])


def _trace_on(face: np.ndarray, fault: pv.PolyData, model: Model) -> np.ndarray:
    """Segments of a fault on one face of the block, which is either flat along an axis or the ground."""
    low, high, (bottom, top) = face.min(axis=0), face.max(axis=0), model.observations.bounds
    flat = high - low < 1e-9 * (top - bottom)
    axis = flat.argmax()
    # Just behind the face, since a fault stops at the bounds.
    behind = low[axis] + 1e-6 * (top - bottom)[axis] * (1 if axis == 1 else -1)
    ends = trace(fault, fault.points[:, axis] - behind) if flat.any() else outcrop(model, fault)
    free = ~flat if flat.any() else np.array([True, True, False])
    return ends[((low <= ends.mean(axis=1)) & (ends.mean(axis=1) <= high))[:, free].all(axis=1)]


def _draw_trace(canvas: Canvas, segments: np.ndarray, paint: int) -> None:
    """Ribbons that float just in front of the face that they lie on."""
    right, down, _ = (segments[:, 1] - segments[:, 0]).T
    aside = np.column_stack([-down, right, 0 * down]) * 2.5 / np.hypot(right, down).clip(1e-9)[:, None]
    corners = np.concatenate([segments - aside[:, None], segments + aside[:, None]], axis=1).reshape(-1, 3)
    corners[:, 2] += 14
    pixels, _ = canvas.draw(corners, _repeated(np.array([[0, 1, 2], [1, 3, 2]]), len(segments)), corners[:, :0])
    canvas.light[pixels], canvas.paint[pixels] = 1, paint


def _repeated(triangles: np.ndarray, copies: int) -> np.ndarray:
    return ((triangles.max() + 1) * np.arange(copies)[:, None, None] + triangles).reshape(-1, 3)


def _draw_block(canvas: Canvas, camera: Camera, model: Model) -> None:
    cells = np.arange(SAMPLES**2).reshape(SAMPLES, SAMPLES)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (cells + np.array([[0, 1, SAMPLES], [1, SAMPLES + 1, SAMPLES]])).reshape(-1, 3)
    for face in _block_faces(model):
        points = face.reshape(-1, 3)
        values = np.column_stack([camera.light(points, triangles), model.rock_at(points).claims])
        pixels, shown = canvas.draw(FINER * camera(points), triangles, values)
        canvas.light[pixels], canvas.paint[pixels] = shown[:, 0], (shown[:, 1:] > 0).argmax(axis=1)
        for fault in model.faults.values():
            _draw_trace(canvas, FINER * camera(_trace_on(points, fault, model)), len(model.colours))


def _sheets(model: Model, camera: Camera) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """Points, triangles and paint of each surface, each contact's beads and the dips' discs."""
    observed, units = model.observations, list(model.colours)
    for name, surface in model.surfaces.items():
        yield surface.points, surface.regular_faces, units.index(name)
    for surface in model.faults.values():
        yield surface.points, surface.regular_faces, len(units)
    pixel = 1 / np.linalg.norm(camera.matrix[0]) / camera.stretch

    def copies(shapes: np.ndarray, places: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (places[:, None] + shapes * pixel).reshape(-1, 3), _repeated(triangles, len(places))

    ball, contacts = (
        pv.Icosphere(radius=5 if len(observed.contacts) < 300 else 3, nsub=1),
        thinned(observed.contacts, 600),
    )
    yield *copies(ball.points, contacts[XYZ].to_numpy(), ball.regular_faces), len(units) + 1
    planes = thinned(observed.planes, 150)
    normals = planes[VECTOR].to_numpy() / camera.stretch
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    # A shallow double cone, so that it stands proud of a surface that it lies in.
    disc = pv.Sphere(radius=1, theta_resolution=14, phi_resolution=3)
    frames = np.stack([*in_plane(normals), 0.3 * normals], axis=1)
    yield *copies(10 * disc.points @ frames, planes[XYZ].to_numpy(), disc.regular_faces), len(units) + 2


def _draw_sheets(canvas: Canvas, camera: Camera, model: Model) -> None:
    for points, triangles, paint in _sheets(model, camera):
        if len(triangles):
            pixels, shown = canvas.draw(FINER * camera(points), triangles, camera.light(points, triangles)[:, None])
            canvas.light[pixels], canvas.paint[pixels] = shown[:, 0], paint


def _draw_frame(axes: Axes, camera: Camera, bounds: np.ndarray) -> None:
    """The far edges of the bounds, which the picture then covers, and the range of each axis."""
    corners = {key: camera(bounds[key, range(3)])[:2] for key in product((0, 1), repeat=3)}
    edges = [(a, b) for a, b in product(corners, corners) if a < b and np.abs(np.subtract(a, b)).sum() == 1]
    far = [(corners[a], corners[b]) for a, b in edges if (1, 0, 1) not in (a, b)]
    axes.add_collection(LineCollection(far, colors="#b9bcc0", linewidths=0.7))
    labelled = {"East": ((0, 0, 0), (1, 0, 0)), "North": ((1, 0, 0), (1, 1, 0)), "Elevation": ((0, 0, 0), (0, 0, 1))}
    for (word, (a, b)), (low, high) in zip(labelled.items(), bounds.T, strict=True):
        right, down = (corners[b] - corners[a]) / np.linalg.norm(corners[b] - corners[a])
        outwards = np.array([-down, right]) * (-1 if word == "Elevation" else 1)
        place, angle = (corners[a] + corners[b]) / 2 + 20 * outwards, np.degrees(np.arctan2(-down, right))
        digits = max(0, 2 - int(np.floor(np.log10(high - low))))
        label = f"{word} {low:.{digits}f} to {high:.{digits}f} m"
        axes.annotate(label, place, rotation=angle, ha="center", va="center", color="#5a5e63", fontsize=8)
    axes.set(xlim=(0, camera.size[0]), ylim=(camera.size[1], 0))
    axes.set_axis_off()


def draw_picture(model: Model, exaggeration: float, fold_trend: float | None = None) -> Figure:
    """The view turns towards the fold's profile."""
    bounds = model.observations.bounds
    camera = Camera.of(bounds, exaggeration, 120 if fold_trend is not None and 45 < fold_trend % 180 < 135 else 150)
    palette = np.array([rgb(colour) for colour in (*model.colours.values(), FAULT, "#45484d", "#ffffff")])
    painters = [_draw_block, _draw_sheets] if model.surfaces else [_draw_block]
    legend = legend_of(model, bool(model.faults))
    if model.surfaces:
        legend += [symbol("Contact", marker="o", markerfacecolor=INK)] * bool(len(model.observations.contacts))
        legend += [symbol("Dip", marker="o", markersize=9)] * bool(len(model.observations.planes))
    width, height = camera.size / DPI
    figure = sheet(len(painters) * width - 0.25, height + 0.15, legend)
    for place, painter in enumerate(painters):
        canvas = Canvas(*np.ceil(FINER * camera.size).astype(int))
        painter(canvas, camera, model)
        image = canvas.image(palette).resize(tuple(camera.size), Image.Resampling.HAMMING)
        _draw_frame(axes_at(figure, place * width, 0.15, width, height), camera, bounds)
        figure.figimage(np.asarray(image), place * WIDTH, round(0.15 * DPI), zorder=1)
    figure.text(0.01, 0.015, scale_note(exaggeration).capitalize(), color="#5a5e63", fontsize=8)
    return figure
