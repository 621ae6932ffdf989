"""Points and traces from GeoPackages, shapefiles and GeoJSON. Their libraries load only when one is read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.errors import InputError
from strataflow.headers import find_header
from strataflow.sheets import refuse_past_limit, sheet_of_frame
from strataflow.structure.inputs.rows import refuse
from strataflow.tables import Column, sound_rows

MAP_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json")


@contextmanager
def gis_extra(what: object) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise InputError(f"{what} needs the gis extra. In strataflow's clone, type: pip install '.[gis]'") from None


def in_degrees(what: Path) -> InputError:
    return InputError(f"{what}: its coordinates are degrees. Set `crs` to a projected CRS, such as EPSG:32650.")


def projected(crs: str) -> str | None:
    """The WKT of a CRS, or None if it is in degrees."""
    with gis_extra(f"crs {crs[:40]}"):
        from pyproj import CRS
        from pyproj.exceptions import CRSError
    try:
        parsed = CRS.from_user_input(crs)
    except CRSError:
        raise InputError(f"crs: '{crs}' is not a known CRS. Write it as EPSG:28350, for example.") from None
    return None if parsed.is_geographic else parsed.to_wkt()


def _layers(path: Path) -> dict[str, dict]:
    with gis_extra(path):
        import pyogrio
    if not path.is_file():
        raise InputError(f"{path}: No such file or directory")
    try:
        names = [name for name, geometry in pyogrio.list_layers(path) if geometry]
        if not names:
            raise InputError(f"{path}: it has no layer of points or lines")
        return {name: pyogrio.read_info(path, name) for name in names}
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(f"{path}: not a map that can be read ({error})") from None


def map_crs(path: Path) -> str | None:
    return next(iter(_layers(path).values()))["crs"]


def read_map(
    path: Path, columns: Sequence[Column], mapping: Mapping[str, str] | None, crs: str | None, problems: list[str]
) -> pd.DataFrame:
    """One row a vertex: x and y in `crs`, `height` (NaN in 2D), `trace`, and the `columns` of its feature.

    Features are the rows of messages, counted from 1. Layers are chosen as the sheets of a workbook are.
    """
    layers = _layers(path)
    with gis_extra(path):
        import shapely
        from pyogrio import raw

    headers = [sheet_of_frame(pd.DataFrame(columns=layer["fields"]), name) for name, layer in layers.items()]
    name = find_header(path, headers, columns, {} if mapping is None else mapping)[0].name
    refuse_past_limit(path, layers[name]["features"])
    layer, _, geometries, fields = raw.read(path, name)
    # The last column keeps a feature whose attributes are all empty from passing for an empty row.
    attributes = pd.DataFrame(dict(zip(layer["fields"], fields, strict=True)) | {"": ["feature"] * len(geometries)})
    features, found = sound_rows(path, [sheet_of_frame(attributes, name)], columns, mapping)
    problems += found
    shapes = shapely.from_wkb(geometries, on_invalid="ignore")[features.index - 1]
    features = features.assign(file=str(path), row=features.index)
    usable = np.isin(shapely.get_dimensions(shapes), (0, 1)) & ~shapely.is_empty(shapes)
    features = refuse(features, ~usable, "not a point or a line", problems)

    parts, feature_of_part = shapely.get_parts(shapes[usable], return_index=True)
    vertices, part = shapely.get_coordinates(parts, include_z=True, return_index=True)
    refuse_past_limit(path, len(vertices))
    x, y = _reprojected(path, vertices[:, :2], layer["crs"], crs).T
    trace = np.where(shapely.get_dimensions(parts)[part] == 1, part, -1)
    rows = features.iloc[feature_of_part[part]].reset_index(drop=True)
    rows = rows.assign(x=x, y=y, height=vertices[:, 2], trace=trace)
    return refuse(rows, ~np.isfinite(x + y), "it lies beyond the area of the model's CRS", problems)


def _reprojected(path: Path, points: np.ndarray, theirs: str | None, ours: str | None) -> np.ndarray:
    from pyproj import Transformer

    # GeoJSON that names no CRS claims degrees, even when its coordinates cannot be.
    if theirs is None or (not projected(theirs) and (np.abs(points) > [360, 90]).any()):
        return points
    if ours is None:
        if not projected(theirs):
            raise in_degrees(path)
        return points
    return np.column_stack(Transformer.from_crs(theirs, ours, always_xy=True).transform(*points.T))
