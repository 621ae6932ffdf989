"""One surface as a file for CAD, mining or reservoir software. Coordinates are the user's, in full precision."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyvista as pv


@dataclass(frozen=True)
class Sheet:
    name: str
    triangles: pv.PolyData
    rgb: tuple[int, ...]
    is_fault: bool = False

    @property
    def spread(self) -> np.ndarray | None:
        return np.asarray(self.triangles["spread"], float) if "spread" in self.triangles.point_data else None

    @property
    def plain_name(self) -> str:
        """The name as one word, for formats that cannot quote it."""
        return re.sub(r"[^\w-]", "_", self.name)


def write_obj(sheet: Sheet, path: Path) -> None:
    """Not through meshio, which stamps the time in it: the same model should give the same bytes."""
    lines = [f"v {x} {y} {z}\n" for x, y, z in sheet.triangles.points.tolist()]
    lines += [f"f {a} {b} {c}\n" for a, b, c in np.add(sheet.triangles.regular_faces, 1).tolist()]
    path.write_text("".join(lines), encoding="ascii")


def write_dxf(sheet: Sheet, path: Path) -> None:
    """3DFACE entities in DXF R12, the form that mining packages read as a wireframe."""
    # Each point is formatted once for each corner that it may be. A DXF library does so for every face.
    points = np.asarray(sheet.triangles.points).tolist()
    a, b, c, d = ([f"1{n}\n{x:.6f}\n2{n}\n{y:.6f}\n3{n}\n{z:.6f}\n" for x, y, z in points] for n in range(4))
    start = f"0\n3DFACE\n8\n{sheet.plain_name}\n"
    faces = "".join(start + a[i] + b[j] + c[k] + d[k] for i, j, k in sheet.triangles.regular_faces.tolist())
    path.write_text(f"0\nSECTION\n2\nENTITIES\n{faces}0\nENDSEC\n0\nEOF\n", encoding="cp1252", errors="replace")


def write_tsurf(sheet: Sheet, path: Path) -> None:
    points, spread = sheet.triangles.points.tolist(), sheet.spread
    lines = [
        "GOCAD TSurf 1",
        "HEADER {",
        f"name:{sheet.plain_name}",
        "*solid*color:" + " ".join(f"{part / 255:.3f}" for part in sheet.rgb) + " 1",
        "}",
        "GOCAD_ORIGINAL_COORDINATE_SYSTEM",
        "NAME Default",
        'AXIS_NAME "X" "Y" "Z"',
        'AXIS_UNIT "m" "m" "m"',
        "ZPOSITIVE Elevation",
        "END_ORIGINAL_COORDINATE_SYSTEM",
        f"GEOLOGICAL_TYPE {'fault' if sheet.is_fault else 'top'}",
    ]
    if spread is not None:
        lines += ["PROPERTIES spread", "PROP_LEGAL_RANGES **none** **none**", "NO_DATA_VALUES -99999"]
        lines += ["PROPERTY_CLASSES spread", "PROPERTY_KINDS Length", "PROPERTY_SUBCLASSES QUANTITY Float"]
        lines += ["ESIZES 1", "UNITS m"]
        points = np.column_stack([points, np.nan_to_num(spread, nan=-99999)]).tolist()
    word = "VRTX" if spread is None else "PVRTX"
    lines += ["TFACE", *(f"{word} {number} {' '.join(map(str, point))}" for number, point in enumerate(points, 1))]
    lines += [f"TRGL {a} {b} {c}" for a, b, c in np.add(sheet.triangles.regular_faces, 1).tolist()]
    path.write_text("\n".join([*lines, "END\n"]), encoding="utf-8")


# By the name in `exports`: the suffix and the writer.
SURFACE_FORMATS: dict[str, tuple[str, Callable[[Sheet, Path], None]]] = {
    "obj": (".obj", write_obj),
    "dxf": (".dxf", write_dxf),
    "tsurf": (".ts", write_tsurf),
}
