import lasio
import numpy as np
import pandas as pd
import pytest
from strataflow.cores.logs.intervals import logged_tiles, rock_only
from strataflow.cores.logs.las import write_las
from strataflow.cores.logs.review import to_review, varied

CALLS = pd.DataFrame(
    {
        "well": "A",
        "file": "a.jpg",
        "top": [10.0, 10.06, 10.2, 10.26],
        "base": [10.06, 10.12, 10.26, 10.32],
        "x0": 0,
        "x1": 60,
        "y0": [0, 60, 200, 260],
        "y1": [60, 120, 260, 320],
        "p_sand": [0.6, 0.1, 0.99, 0.1],
        "p_mud: dark": [0.2, 0.9, 0.01, 0.2],
        "p_not core": [0.2, 0.0, 0.0, 0.7],
        "unfamiliar": [False, False, True, False],
    }
)


def labelled(*said):
    rows = [("a.jpg", label, f"row {n}", 0, y, 60, y + 60) for n, (label, y) in enumerate(said)]
    return logged_tiles(CALLS, pd.DataFrame(rows, columns=["file", "label", "origin", "x0", "y0", "x1", "y1"]), [])


def test_what_is_not_core_is_left_out_and_probabilities_are_of_rock():
    log = rock_only(labelled())
    assert list(log["class"]) == ["sand", "mud: dark", "sand"]
    assert list(log.p_sand) == pytest.approx([0.75, 0.1, 0.99])


def test_the_latest_label_of_a_person_wins_even_if_the_tiles_have_moved(caplog):
    log = rock_only(labelled(("mud: dark", 200), ("coal", 210), ("not core", 0), ("sand", 260), ("sand", 700)))
    assert log[["top", "class", "source", "p_sand", "p_coal", "unfamiliar"]].to_numpy().tolist() == [
        [10.06, "mud: dark", "classifier", 0.1, 0, False],
        [10.2, "coal", "person", 0, 1, False],
        [10.26, "sand", "person", 1, 0, False],
    ]
    assert caplog.messages[0].endswith("only train: row 4")


@pytest.mark.parametrize("well", ["100/05-27-61-01W6", "Åre: 2. <b>", "=A1\n~ASCII"])
def test_las_keeps_its_step_across_a_gap(tmp_path, well):
    write_las(tmp_path / "a.las", well, rock_only(labelled(("mud: dark", 200))), (9.995, 10.32), 0.02, "m")
    las = lasio.read(tmp_path / "a.las", encoding="utf-8")
    assert [las.well[key].value for key in ("STRT", "STOP", "STEP", "WELL")] == [
        10,
        10.32,
        0.02,
        well.replace("\n", " "),
    ]
    np.testing.assert_allclose(las.index, 10 + 0.02 * np.arange(17))
    # 10.06 and 10.20 lie on boundaries, and go with the interval below.
    np.testing.assert_array_equal(las["CLASS"], [0] * 3 + [1] * 3 + [np.nan] * 4 + [1] * 3 + [np.nan] * 4)
    assert (las.params["CLASS1"].value, las["P0"][0], las["PERSON"][0], las["PERSON"][10]) == ("mud; dark", 0.75, 0, 1)


def test_las_of_a_well_without_rock_is_all_null(tmp_path):
    write_las(tmp_path / "a.las", "A", labelled().iloc[:0], (10, 11), 0.5, "ft")
    las = lasio.read(tmp_path / "a.las")
    assert (list(las.index), las.curves[0].unit) == ([10, 10.5, 11], "FT")
    assert np.isnan(las["CLASS"]).all()


def test_unfamiliar_and_uncertain_tiles_are_reviewed_first():
    assert list(to_review(CALLS, 3).index) == [2, 0, 3]


def test_a_first_batch_shows_each_kind_before_it_repeats_one():
    kinds = np.repeat([0, 1, 2, 3], [90, 4, 3, 3])
    embeddings = np.eye(8)[kinds] + np.random.default_rng(0).normal(0, 0.02, (100, 8))
    assert sorted(kinds[varied(embeddings, 12)[:4]]) == [0, 1, 2, 3]
