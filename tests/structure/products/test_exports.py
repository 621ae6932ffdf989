"""Each file is read back by something other than what wrote it."""

import json
import struct
import zlib

import ezdxf
import numpy as np
import pandas as pd
import pyarrow.parquet
import pyogrio.raw
import pytest
import pyvista as pv
import shapely
from pyproj import CRS
from strataflow.errors import InputError
from strataflow.structure.products import exports
from strataflow.structure.products.blocks import Grid
from strataflow.structure.products.settings import ExportSettings

# The OMF library's vector classes predate NumPy 2, and GDAL takes an upright triangle for closed when it is not.
pytestmark = pytest.mark.filterwarnings("ignore:__array_wrap__:DeprecationWarning", "ignore:Non closed ring")
FORMATS = ["obj", "dxf", "tsurf", "parquet", "csv", "vtk", "omf"]


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    exports.export(model, ExportSettings(exports=FORMATS, block_size=(10, 8, 4)), folder)
    return folder


def read_obj(path):
    surface = pv.read(path)
    return surface.points[surface.regular_faces]


def read_dxf(path):
    return np.array([face.exterior.coords[:3] for face in shapely.from_wkb(pyogrio.raw.read(path)[2])])


def read_tsurf(path):
    opengeode, _ = (pytest.importorskip(name) for name in ("opengeode", "opengeode_geosciencesio"))  # x86-64 only
    surface = opengeode.load_triangulated_surface3D(str(path))
    corners = (
        surface.polygon_vertex(opengeode.PolygonVertex(t, c)) for t in range(surface.nb_polygons()) for c in range(3)
    )
    return np.reshape([[surface.point(corner).value(axis) for axis in range(3)] for corner in corners], (-1, 3, 3))


def read_omf(path):
    """By OMF 1's layout: a header that points to JSON, which points to compressed arrays."""
    content = path.read_bytes()
    objects = json.loads(content[struct.unpack("<Q", content[52:60])[0] :])

    def resolve(item):
        if isinstance(item, list):
            return [resolve(part) for part in item]
        if isinstance(item, dict) and "dtype" in item:
            return np.frombuffer(zlib.decompress(content[item["start"] :][: item["length"]]), item["dtype"])
        if isinstance(item, dict):
            return {key: resolve(part) for key, part in item.items()}
        return resolve(objects[item]) if isinstance(item, str) and item in objects else item

    return resolve(next(item for item in objects.values() if item["__class__"] == "Project"))


def true_units(beds, centres):
    places = centres - beds.low
    return np.where(places[:, 2] > beds.ground(places), -2, (beds.across(places) <= 0).sum(axis=1))


@pytest.mark.parametrize(("suffix", "read"), [(".obj", read_obj), (".dxf", read_dxf), (".ts", read_tsurf)])
def test_surfaces_keep_utm_coordinates_to_a_micrometre(folder, beds, suffix, read):
    corners = read(folder / f"surfaces/Åre %3Cb%3E{suffix}") - beds.low
    north = (corners[..., 1].mean(axis=1) > beds.fault).repeat(3)
    assert np.abs(beds.across(corners.reshape(-1, 3), north)[:, 0]).max() < 1e-6
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
    assert areas.min() > 0 and areas.sum() == pytest.approx(200 * 160 / beds.normal[2])
    assert (read(folder / f"faults/F%2F1{suffix}")[..., 1] == beds.low[1] + beds.fault).all()
    assert CRS((folder / "faults/F%2F1.prj").read_text()).to_epsg() == 28350


def test_a_cad_library_finds_the_same_faces_in_the_dxf_and_no_fault(folder):
    path = folder / "surfaces/Åre %3Cb%3E.dxf"
    drawing = ezdxf.readfile(path)
    assert not drawing.audit().has_errors
    assert {face.dxf.layer for face in drawing.modelspace()} == {"Åre__b_"}
    assert np.array([face.wcs_vertices() for face in drawing.modelspace()]) == pytest.approx(read_dxf(path), abs=1e-6)


def test_the_same_model_gives_the_same_bytes(model, folder, tmp_path):
    exports.export(model, ExportSettings(exports=FORMATS[:-1], block_size=(10, 8, 4)), tmp_path)  # OMF has random ids
    files = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")]
    assert files and [file for file in files if (tmp_path / file).read_bytes() != (folder / file).read_bytes()] == []


def test_tables_of_blocks_hold_the_true_units(folder, beds):
    table = pyarrow.parquet.read_table(folder / "blocks.parquet")
    assert b"MGA zone 50" in table.schema.metadata[b"pandas"]
    for blocks in (table.to_pandas(), pd.read_csv(folder / "blocks.csv")):
        centres = blocks[["x", "y", "z"]].to_numpy()
        assert len(blocks) == 20 * 20 * 30 and (centres[0] == beds.low + np.array([5, 4, 2])).all()
        assert (blocks.unit == true_units(beds, centres)).all()
        assert set(blocks.name[blocks.unit == 0]) == {beds.units[0]} and set(blocks.name[blocks.unit == -2]) == {
            "(air)"
        }
        assert blocks.filter(like="p_")[blocks.unit >= 0].sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-3)
    assert ",=A1" not in (folder / "blocks.csv").read_text(encoding="utf-8")


def test_the_vtk_grid_holds_the_true_units(folder, beds):
    image = pv.read(folder / "blocks.vti")
    assert image.origin == tuple(beds.low) and image.spacing == (10, 8, 4)
    centres = beds.low + (np.indices((30, 20, 20))[::-1].reshape(3, -1).T + 0.5) * [10, 8, 4]
    assert (image["unit"] == true_units(beds, centres)).all()


def test_omf_holds_the_whole_model(folder, beds):
    project = read_omf(folder / "model.omf")
    elements = {element["name"]: element for element in project["elements"]}
    assert list(elements) == [*beds.units[:2], "F/1 (fault)", "Observed contacts", "Blocks"]
    assert CRS(project["description"]).to_epsg() == 28350
    vertices = elements["=A1"]["geometry"]["vertices"]["array"].reshape(-1, 3) - beds.low
    assert np.abs(beds.across(vertices[np.abs(vertices[:, 1] - beds.fault) > 0.1])[:, 1]).max() < 1e-6
    grid, unit = elements["Blocks"]["geometry"], elements["Blocks"]["data"][0]
    middles = [np.cumsum(grid[key]) - np.divide(grid[key], 2) for key in ("tensor_u", "tensor_v", "tensor_w")]
    centres = grid["origin"] + np.stack(np.meshgrid(*middles, indexing="ij"), axis=-1).reshape(-1, 3)
    assert (unit["array"]["array"] == true_units(beds, centres).clip(-1)).all()
    assert unit["legends"][0]["values"]["array"] == list(beds.units)


def test_too_many_blocks_are_refused_before_any_is_made(model):
    with pytest.raises(InputError, match="3,840,000,000 blocks, and the limit is 10,000,000"):
        exports.check_exports(model.observations.bounds, ExportSettings(exports=["csv"], block_size=(0.1, 0.1, 0.1)))


def test_a_basin_gets_flat_blocks():
    assert Grid.over(np.array([[0, 0, -3000], [600_000, 980_000, 600]])).size.tolist() == [10_000, 10_000, 100]


def test_a_missing_library_names_the_extra(model, monkeypatch):
    monkeypatch.setattr(exports, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="omf needs the export extra"):
        exports.check_exports(model.observations.bounds, ExportSettings(exports=["obj", "omf"]))
