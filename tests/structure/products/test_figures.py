"""Figures are read back by the colour at places whose unit is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from strataflow.structure.products.lines import default_lines, project
from strataflow.structure.products.maps import draw_map
from strataflow.structure.products.misfits import misfits_of
from strataflow.structure.products.model import FAULT, exaggeration_for, rgb
from strataflow.structure.products.picture import Camera, draw_picture
from strataflow.structure.products.raster import Canvas
from strataflow.structure.products.review import figures_of
from strataflow.structure.products.sections import draw_section
from strataflow.structure.products.settings import ReviewSettings


def reader(figure):
    """A function from a panel's number and a place in its units to the colour drawn there."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.array(canvas.buffer_rgba())[::-1, :, :3].astype(int)
    return lambda panel, *place: tuple(pixels[tuple(figure.axes[panel].transData.transform(place)[::-1].astype(int))])


def nearest_hue(colour, model):
    """The unit whose colour, lit or shaded, this is."""
    hues = {name: np.array(rgb(code)) for name, code in (model.colours | {"fault": FAULT}).items()}
    return max(hues, key=lambda name: hues[name] @ colour / np.linalg.norm(hues[name]))


def test_a_dogleg_section_shows_units_bands_the_fault_and_the_ground(model, beds):
    colour = reader(draw_section(model, "$a^$", beds.low[:2] + np.array([[0, 20], [100, 20], [100, 160]])))
    upper, middle, _ = map(rgb, model.colours.values())
    band, fault = 1.645 * beds.spread / beds.normal[2], 100 + beds.fault - 20
    for along, base in ((60, beds.base(0, 60)), (fault - 3, 70), (fault + 3, 70 - beds.throw)):
        base += beds.low[2]
        assert colour(0, along, base + band + 0.6) == upper
        assert colour(0, along, base - band - 0.6) == middle
        assert sum(colour(0, along, base + band - 0.6)) < sum(upper) - 40
        assert sum(colour(1, along, base)) < 100 < 600 < sum(colour(1, along, base + 10))
    assert colour(0, fault, 0) == rgb(FAULT)
    assert colour(0, 150, 83) == upper and colour(0, 150, 87) == (255, 255, 255)


def test_data_are_projected_onto_the_nearest_leg():
    table = pd.DataFrame({"x": [30, 104, 50, -20], "y": [-4, 60, 50, 0]})
    near = project(table, np.array([[0, 0], [100, 0], [100, 100]]), 5)
    assert near[["along", "hx", "hy"]].to_numpy().tolist() == [[30, 1, 0], [160, 0, 1]]


def test_default_sections_cross_the_bounds_across_and_along_the_folds(model, beds):
    lines = default_lines(model.observations, 30)
    for name, trend in (("across-folds", 120), ("along-folds", 30)):
        assert np.degrees(np.arctan2(*np.diff(lines[name], axis=0)[0])) == pytest.approx(trend)
        assert np.abs((lines[name] - beds.low[:2]) / beds.extent[:2] - 0.5).max(axis=1) == pytest.approx([0.5, 0.5])


def test_only_wide_views_are_exaggerated_and_say_so(model, beds):
    assert [exaggeration_for(*view) for view in ((200, 120), (35_000, 6600), (980_000, 3600))] == [1, 1, 100]
    figure = draw_section(model, "long", beds.low[:2] + np.array([[-900, 20], [900, 20]]))
    assert "vertical exaggeration ×5" in figure.axes[0].get_title("left")
    width, height = figure.axes[0].bbox.size
    assert (height / 120) / (width / 1800) == pytest.approx(5)


def test_the_map_shows_where_beds_and_the_fault_crop_out(model, beds):
    colour = reader(draw_map(model, {}))
    edge = (beds.base(0, 0) - 100) / (0.05 + np.tan(np.radians(20)))  # where the upper base meets the ground
    places = [edge - 1.5, 50], [edge + 1.5, 50], [edge - 1.5, 140], [120, beds.fault]
    shown = [nearest_hue(colour(0, *(beds.low[:2] + place)), model) for place in places]
    assert shown == [beds.units[1], beds.units[0], beds.units[0], "fault"]


def test_triangles_that_pass_through_each_other_hide_each_other_pixel_by_pixel():
    points = np.array([[0, 0, 0], [80, 0, 80], [0, 80, 0], [0, 0, 20.5], [80, 0, 20.5], [0, 80, 20.5]])
    canvas = Canvas(50, 40)
    pixels, values = canvas.draw(
        points, np.array([[0, 1, 2], [3, 4, 5]]), np.column_stack([points[:, 1], [1] * 3 + [2] * 3])
    )
    row, column = np.divmod(pixels, 50)
    assert sorted(pixels) == np.flatnonzero(np.indices((40, 50)).sum(axis=0) < 80).tolist()
    assert values == pytest.approx(np.column_stack([row, np.where(column > 20.5, 1, 2)]), abs=1e-4)


def test_the_picture_shows_what_faces_the_eye(model, beds):
    colour, camera = reader(draw_picture(model, 1)), Camera.of(model.observations.bounds, 1, 150)
    on_block = {
        (50, 0, 20): beds.units[2],
        (50, 0, 75): beds.units[1],
        (150, 80, 90): beds.units[0],
        (200, 111, 70): "fault",
    }
    for place, unit in on_block.items():
        assert nearest_hue(colour(0, *camera(beds.low + place)[:2]), model) == unit
    # The upper base hides the lower one, except along the near edge.
    for place, unit in {
        (120, 95, beds.base(1, 120)): beds.units[0],
        (120, 6, beds.base(1, 120)): beds.units[1],
    }.items():
        assert nearest_hue(colour(1, *camera(beds.low + place)[:2]), model) == unit


def test_a_model_of_units_alone_gets_the_figures_that_it_can_have(units_only, beds):
    model = replace(
        units_only, observations=replace(units_only.observations, units=beds.table("units", [[9, 9, 9]], unit=2))
    )
    figures = dict(
        figures_of(model, ReviewSettings(), misfits_of(model), {}, pd.DataFrame({"epoch": [1], "units": [0.5]}))
    )
    assert list(figures) == ["model", "section_west-east", "section_south-north", "map", "losses"]
    colour = reader(figures["section_west-east"])
    assert [colour(0, 100, z) for z in (90, -10)] == [rgb(model.colours[beds.units[n]]) for n in (0, 2)]
