"""Lanes and rock in synthetic photos, which are drawn by other code than the scenes that the probe was fitted to."""

import numpy as np
import pytest
from PIL import Image
from strataflow.cores.logs.frames import orientation
from strataflow.cores.logs.lanes import find_lanes, pieces_in
from strataflow.cores.logs.materials import FOAM, board, label
from strataflow.cores.logs.probe import examples, fit_probe
from strataflow.cores.logs.records import Photo
from strataflow.cores.logs.rock_map import PatchNetwork
from strataflow.cores.logs.survey import survey_photo
from strataflow.cores.logs.synthetic_boxes import box_photo
from strataflow.cores.synthetic import core_strip
from strataflow.cores.weights import hub_weights


@pytest.fixture
def survey(tmp_path):
    def run(image, layout, **known):
        image.save(tmp_path / "box.bmp")
        return survey_photo(Photo("", str(tmp_path / "box.bmp"), "", "A", 0, 1, **known), layout, hub_weights("dinov2"))

    return run


@pytest.fixture(scope="module")
def box():
    """A full lane, one with foam and a label in a gap, an empty one, and one part filled. 1,000 pixels a metre."""
    rng = np.random.default_rng(0)
    pieces = [[(0, 0.75)], [(0, 0.2), (0.45, 0.75)], [], [(0, 0.3)]]
    image, lanes = box_photo(rng, 0, pieces, lambda depth: 0.3 * (depth > 1), pixels_per_cm=10)
    for thing, below in ((board(rng, 110, 70, FOAM), 205), (label(rng, 60, 70, (30, 30, 30)), 350)):
        image.paste(Image.fromarray(thing.clip(0, 255).astype(np.uint8)), (lanes[1, 0], lanes[1, 1] + below))
    return image, lanes


ROCK = [(0, 0, 750), (1, 0, 200), (1, 450, 750), (3, 0, 300)]


def test_lanes_are_found_in_order_and_only_rock_is_rock(survey, box):
    found = survey(box[0], "right_to_left")
    np.testing.assert_allclose(found.lanes, box[1], atol=10)
    np.testing.assert_allclose(found.rock, ROCK, atol=12)
    assert [piece[0] for piece in found.rock] == [0, 1, 1, 3]


def test_horizontal_lanes(survey, box):
    image, (x0, y0, x1, y1) = box[0], box[1].T
    found = survey(image.rotate(90, expand=True), "top_to_bottom")
    np.testing.assert_allclose(found.lanes, np.column_stack([y0, image.width - x1, y1, image.width - x0]), atol=10)
    np.testing.assert_allclose(found.rock, ROCK, atol=12)


def test_given_rectangles_are_kept_and_read_in_the_layouts_order(survey, box):
    first, last = map(tuple, box[1][[0, 3]].tolist())
    found = survey(box[0], "left_to_right", lanes=(first, last))
    assert found.lanes == (last, first)
    np.testing.assert_allclose(found.rock, [(0, 0, 300), (1, 0, 750)], atol=12)


def test_a_line_scan_is_one_lane_and_its_foam_is_not_rock(survey):
    rng = np.random.default_rng(1)
    strip = core_strip(rng, 100, 2000, np.repeat([0, 0.5], 1000))
    strip[600:900] = board(rng, 300, 100, FOAM).clip(0, 255)
    found = survey(Image.fromarray(np.rot90(strip)), "left_to_right")
    np.testing.assert_allclose(found.lanes, [(0, 0, 2000, 100)], atol=8)
    (_, top, above_foam), (_, below_foam, bottom) = found.rock
    assert above_foam < 605 and below_foam > 895
    assert above_foam - top + bottom - below_foam > 0.95 * 1700


def test_a_blank_scan_has_no_rock(survey):
    assert survey(Image.new("1", (100, 2000)), "top_to_bottom").rock == ()


def test_a_line_scan_starts_where_the_layout_does():
    assert [orientation(layout, (900, 50))[0] for layout in ("left_to_right", "right_to_left")] == [-1, 1]
    assert [orientation(layout, (50, 900))[0] for layout in ("top_to_bottom", "bottom_to_top")] == [0, 2]


def rock_at(*spans):
    rock = np.zeros((400, 300))
    for left, right in spans:
        rock[20:380, left:right] = 1
    return rock


@pytest.mark.parametrize(
    ("spans", "count", "rightwards", "middles"),
    [
        ([(10, 60), (70, 120), (130, 240)], None, True, [35, 95, 157, 213]),  # a wall that does not show
        ([(70, 120), (130, 180)], 3, True, [95, 155, 215]),
        ([(70, 120), (130, 180)], 3, False, [35, 95, 155]),
        ([(0, 300)], 3, True, [50, 150, 250]),
        ([(10, 40), (70, 120), (130, 180)], 2, True, [95, 155]),
    ],
)
def test_widths_and_counts_settle_the_lanes(spans, count, rightwards, middles):
    lanes = find_lanes(rock_at(*spans), rock_at(*spans), count, rightwards)
    assert lanes[:, ::2].mean(1) == pytest.approx(middles, abs=2)


def test_a_crack_does_not_part_a_piece_but_a_gap_does():
    rock = rock_at((10, 60))
    rock[100:108] = rock[200:260] = 0
    assert pieces_in(rock, np.array([10, 20, 60, 380])).tolist() == [[0, 180], [240, 360]]


def test_a_probe_fitted_to_scenes_finds_rock_in_another():
    features, shares = examples(PatchNetwork(hub_weights("dinov2")), 4)
    seen = len(features) * 3 // 4
    probe = fit_probe(features[:seen], shares[:seen])
    odds, rock = features[seen:] @ probe[:-1, 0] + probe[-1, 0], shares[seen:, 0] > 0.5
    assert np.quantile(odds[rock], 0.25) > np.quantile(odds[~rock], 0.75)
