import numpy as np
import pytest
from strataflow.cores.logs.calls import tiles_of
from strataflow.cores.logs.depths import place_well
from strataflow.cores.logs.frames import in_photo, turned
from strataflow.cores.logs.records import Photo, Survey
from strataflow.cores.logs.settings import BoxSettings

LANES = ((0, 0, 80, 1000), (100, 0, 180, 1000))
GAPPED = Survey((400, 1000), 0, LANES, ((0, 0, 400), (0, 600, 1000), (1, 200, 1000)))


def place(depths, survey=GAPPED, **settings):
    photos = [Photo("a.jpg", "a.jpg", "a.jpg", "A", top, base) for top, base in depths]
    return place_well(photos, [survey] * len(photos), BoxSettings(layout="left_to_right", **settings))


@pytest.mark.parametrize(
    ("base", "settings", "expected"),
    [
        (12, {}, [(10, 10.4), (10.6, 11), (11.2, 12)]),
        (12, {"packing": "loose"}, [(10, 10.5), (10.5, 11), (11, 12)]),
        (11.6, {}, [(10, 10.4), (10.4, 10.8), (10.8, 11.6)]),
        (11.6, {"packing": "fixed"}, [(10, 10.32), (10.48, 10.8), (10.96, 11.6)]),
        (11.6, {"lane_length_m": 1}, [(10, 10.4), (10.6, 11), (11.2, 11.6)]),
    ],
)
def test_a_gap_is_lost_core_in_fixed_lanes_and_empty_box_in_loose_ones(base, settings, expected):
    (box,), problems = place([(10, base)], **settings)
    assert not problems
    assert np.allclose(box.depths, expected)


def test_rock_below_the_base_is_named():
    (box,), _ = place([(10, 11.6)], lane_length_m=1)
    assert box.doubts == ("0.40 m of rock lies below its base, and is not logged",)
    assert box.survey.rock[-1] == pytest.approx((1, 200, 600))


def test_depths_that_cannot_fit_are_problems():
    assert place([(2358, 2360), (2362, 2466)])[1] == {1: "104 m in 2 lanes would make the core 520 cm wide"}
    assert place([(10, 13)], lane_length_m=1)[1] == {0: "3 m is not 2 lanes of 1 m"}
    assert "not 8" in place([(10, 10.5)], core_width_cm=8)[1][0]


def test_a_box_out_of_scale_with_its_well_is_in_doubt_and_keeps_true_tiles():
    boxes, problems = place([(0, 1.6), (1.6, 4.8), (4.8, 6.4)])
    assert not problems
    assert [bool(box.doubts) for box in boxes] == [False, True, False]
    assert [box.pixels_per_cm for box in boxes] == pytest.approx([10, 10, 10])
    assert np.allclose(boxes[1].depths, [(1.6, 2), (2, 2.4), (2.4, 3.2)])  # its true thickness, hung from its top


def test_one_other_box_is_too_little_to_overrule_the_depths():
    boxes, _ = place([(0, 1.6), (1.6, 4.8)])
    assert boxes[1].doubts and boxes[1].depths[-1][1] == 4.8


def test_a_base_rounded_to_the_metre_is_put_right_only_at_the_end_of_a_run():
    stub = Survey((400, 1000), 0, LANES, ((0, 0, 1000), (1, 0, 100)))
    (box,), problems = place([(93, 94)], stub)
    assert not problems and box.photo.base == 94.1 and "rounded" in box.doubts[0]
    assert np.allclose(box.depths, [(93, 94), (94, 94.1)])
    boxes, _ = place([(93, 94), (94, 95), (95, 96)], stub)
    assert [(box.packing, box.depths[-1][1]) for box in boxes] == [("loose", 94), ("loose", 95), ("loose", 96)]


def test_an_unseen_empty_lane_leaves_a_gap_and_stretches_nothing():
    boxes, problems = place([(0, 2), (2, 5)])
    assert not problems and "left blank" in boxes[1].doubts[0]
    assert np.allclose(boxes[1].depths, [(2, 2.4), (2.6, 3), (3.2, 4)])


def test_a_lone_box_that_seems_too_stout_is_in_doubt():
    (box,), problems = place([(0, 5.2)])
    assert not problems
    assert "26.0 cm wide" in box.doubts[0]


@pytest.mark.parametrize("turns", [-1, 0, 1, 2])
def test_rectangles_turn_with_their_picture(turns):
    picture = np.zeros((7, 12), bool)
    picture[1:3, 4:9] = True
    rows, columns = np.nonzero(np.rot90(picture, turns))
    upright = turned((4, 1, 9, 3), (12, 7), turns)
    assert upright.tolist() == [[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]]
    assert in_photo(upright, (12, 7), turns).tolist() == [[4, 1, 9, 3]]


@pytest.mark.parametrize("seed", range(10))
def test_tiles_cover_the_rock_once_and_stay_on_it(seed):
    rng = np.random.default_rng(seed)
    ends = np.sort(rng.choice(np.arange(0, 1001, 40), (2, 6), replace=False), axis=1).reshape(-1, 2)
    survey = Survey((400, 1000), 0, LANES, tuple((n // 3, *piece) for n, piece in enumerate(ends.tolist())))
    (box,), _ = place([(10, 12 if seed % 2 else 11.3)], survey)
    tiles = tiles_of(box, 6)
    assert (tiles.top.to_numpy()[1:] >= tiles.base.to_numpy()[:-1]).all()
    assert (tiles.base - tiles.top).sum() == pytest.approx(np.diff(box.depths).sum(), abs=1e-3)
    for tile in tiles.itertuples():
        assert tile.x1 - tile.x0 == tile.y1 - tile.y0
        assert any(
            100 * lane <= tile.x0 < tile.x1 <= 100 * lane + 80 and start <= tile.y0 < tile.y1 <= end
            for lane, start, end in survey.rock
        )
