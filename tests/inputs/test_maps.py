import json
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
from numpy.testing import assert_allclose
from pyogrio import raw
from pyproj import CRS, Transformer
from strataflow.config import load_config
from strataflow.examples import start_project
from strataflow.structure.geometry import normal_of
from strataflow.structure.inputs import examples
from strataflow.structure.inputs.reading import read_observations
from strataflow.structure.inputs.settings import InputSettings
from strataflow.structure.observations import VECTOR, XYZ

UTM = "EPSG:32750"
TRACE = np.array([[500_200.0, 7_500_300], [500_500, 7_500_400], [500_750, 7_500_800]])
TO_DEGREES = Transformer.from_crs(UTM, "EPSG:4326", always_xy=True)


def slope(x, y):
    return 100 + 0.1 * (x - 500_000) + 0.05 * (y - 7_500_000)


def write_dem(crs=UTM, gap=False):
    """A plane over one square kilometre or so, on a grid in UTM or in degrees."""
    transform = rasterio.Affine(
        *(
            (20, 0, 500_000, 0, -20, 7_501_000)
            if crs == UTM
            else (2e-4, 0, 117, 0, -2e-4, TO_DEGREES.transform(500_000, 7_501_000)[1])
        )
    )
    centres = np.reshape(rasterio.transform.xy(transform, *np.indices((50, 50))), (2, 50, 50))
    z = slope(*Transformer.from_crs(crs, UTM, always_xy=True).transform(*centres))
    if gap:
        z[25:35, 20:30] = -32768
    with rasterio.open("dem.tif", "w", "GTiff", 50, 50, 1, crs, transform, "float32", -32768) as dem:
        dem.write(z, 1)
    return "dem.tif"


def write_map(path, shape, crs=UTM, **options):
    fields = [np.array(["A"], object)]
    raw.write(
        path,
        shapely.to_wkb([shape]),
        fields,
        ["Formation"],
        geometry_type=shape.geom_type + " Z" * shape.has_z,
        crs=crs,
        **options,
    )
    return path


@pytest.mark.parametrize(
    ("file", "crs", "dem_crs", "keys"),
    [
        ("m.gpkg", UTM, UTM, {}),
        ("m.shp", UTM, "EPSG:4326", {}),
        ("m.geojson", "EPSG:4326", UTM, {}),
        ("m.geojson", "EPSG:4326", "EPSG:4326", {"crs": UTM}),
    ],
)
def test_traces_come_into_one_crs_and_take_z_from_the_dem(read, file, crs, dem_crs, keys):
    vertices = TRACE if crs == UTM else np.column_stack(TO_DEGREES.transform(*TRACE.T))
    model = read(contacts=write_map(file, shapely.LineString(vertices), crs), dem=write_dem(dem_crs), **keys)
    assert_allclose(model.contacts[XYZ], np.column_stack([TRACE, slope(*TRACE.T)]), atol=0.1, rtol=0)
    assert_allclose(model.terrain.elevation(TRACE), slope(*TRACE.T), atol=0.1)
    assert CRS(model.crs).to_epsg() == 32750
    assert model.terrain.x[0] <= model.bounds[0, 0] < model.bounds[1, 0] <= model.terrain.x[-1]
    assert model.bounds[1, 2] >= model.terrain.z.max()


def test_degrees_are_never_taken_for_metres(read, refusal):
    degrees = write_map("m.geojson", shapely.Point(117, -22.6, 5), "EPSG:4326")
    assert "m.geojson: its coordinates are degrees" in refusal(contacts=degrees)
    assert "is in degrees" in refusal(crs="EPSG:4326")
    assert "is in degrees" in refusal(columns={"contacts": {"x": "Longitude"}})
    line = {"type": "LineString", "coordinates": [[*vertex, 7] for vertex in TRACE]}
    Path("bare.geojson").write_text(json.dumps({"type": "Feature", "properties": {"unit": "A"}, "geometry": line}))
    assert_allclose(read(contacts="bare.geojson").contacts[["x", "y"]], TRACE)


def test_tables_take_z_from_the_dem_only_where_they_lack_it(read, refusal):
    table = "x,y,z,unit\n500200,7500300,,A\n500700,7500900,-5,A\n"
    model = read(contacts=table, dem=write_dem(gap=True))
    assert_allclose(model.contacts.z, [135, -5])
    assert np.isfinite(model.terrain.z).all()
    message = refusal(contacts=table + "500500,7500400,,A\n400000,7500300,,A\n", dem="dem.tif")
    assert "rows 4, 5: no z, and dem.tif has no elevation there" in message
    box = [[500_000, 7_500_000, -9], [501_000, 7_501_000, 300]]
    assert len(read(contacts=table + "400000,7500300,,A\n", dem="dem.tif", bounds=box, crop=True).contacts) == 2
    assert "no elevations within the bounds" in refusal(dem="dem.tif")


def test_maps_that_cannot_serve(read, refusal, monkeypatch):
    assert "row 1: no z. A `dem` would give it" in refusal(contacts=write_map("m.shp", shapely.LineString(TRACE)))
    assert {path.suffix for path in InputSettings(units="m.shp").sources()} >= {".shp", ".dbf", ".prj"}
    assert "row 1: not a point or a line" in refusal(contacts=write_map("p.gpkg", shapely.Polygon(TRACE)))
    for layer in ("old", "new"):
        write_map("two.gpkg", shapely.MultiPoint([(0, 0, len(layer)), (9, 9, ord(layer[0]))]), layer=layer)
    assert "old, new all fit" in refusal(contacts="two.gpkg")
    assert read(contacts="two.gpkg", columns={"contacts": {"sheet": "new"}}).contacts.z[1] == ord("n")
    monkeypatch.setitem(sys.modules, "rasterio", None)
    assert "needs the gis extra" in refusal(dem="dem.tif")


def test_the_example_lies_on_its_known_geometry(tmp_path, monkeypatch):
    start_project(tmp_path, "terrain")
    monkeypatch.chdir(tmp_path)
    model = read_observations(load_config().models["terrain"])
    bases = np.array(list(examples.BASES.values()))[model.contacts.contact]
    assert_allclose(examples.height_in_pile(model.contacts[XYZ].to_numpy()), bases, atol=0.05)
    assert_allclose(examples.into_hanging_wall(model.faults[XYZ].to_numpy()), 0, atol=0.02)
    assert_allclose(model.faults[VECTOR] @ normal_of(*examples.FAULT_PLANE), 1, atol=1e-6)
    assert set(model.contacts.contact) == {0, 1, 2}
