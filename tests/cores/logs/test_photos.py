from pathlib import Path

import pytest
from strataflow.config import parse_config
from strataflow.cores.logs.boxes import batch_of
from strataflow.cores.logs.photos import list_photos
from strataflow.cores.logs.records import Photo
from strataflow.cores.logs.settings import PhotoSettings
from strataflow.errors import InputError


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def named(*names, **settings):
    for name in names:
        Path("photos", name).parent.mkdir(parents=True, exist_ok=True)
        Path("photos", name).touch()
    return [(p.well, p.top, p.base) for p in list_photos(PhotoSettings(photos="photos", **settings))]


def tabled(text, **settings):
    for name in "abc":
        Path(f"{name}.jpg").touch()
    Path("photos.csv").write_text(text, encoding="utf-8")
    return list_photos(PhotoSettings(photos="photos.csv", **settings))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["77_02_1814-1818m.jpg", "77_03_1818-1822m.jpg"], [("77", 1814, 1818), ("77", 1818, 1822)]),
        (["W_7_10-14.jpg", "W_7_14-18.jpg", "W_8_10-14.jpg"], [("W_7", 10, 14), ("W_7", 14, 18), ("W_8", 10, 14)]),
        (["D_203_BOX(2) 4,2 - 7.JPG", ".DS_Store", "._x.jpg", "Thumbs.db"], [("D_203", 4.2, 7)]),
        (["77_2_10-14.jpg", "77_16_500-504.jpg"], [("77", 10, 14), ("77", 500, 504)]),
        (["Hill_1_10-14.jpg", "hill_3_18-22.jpg"], [("Hill", 10, 14), ("Hill", 18, 22)]),
        (["W_1_0-4.jpg", "W_2_4-8.jpg", "W_1_50-54.jpg"], [("W", 0, 4), ("W", 4, 8), ("W", 50, 54)]),
        (["W_7_10-14.jpg"], [("W_7", 10, 14)]),
        (["DH-12-100-110ft.png"], [("DH-12", 30.48, 33.528)]),
        (["Åre 007/box_1.5m_to_2.5m.tif"], [("Åre 007", 1.5, 2.5)]),
    ],
)
def test_wells_and_depths_are_read_from_names(names, expected):
    assert named(*names) == expected


def test_a_name_without_depths_is_named_and_a_pattern_mends_it():
    with pytest.raises(InputError, match=r"12@A@10\.jpg: no depths"):
        named("12@A@10.jpg")
    assert named(name_pattern=r"(?P<base>\d+)@(?P<well>.)@(?P<top>\d+)") == [("A", 10, 12)]


def test_feet_become_metres_and_names_stay_text():
    photos = tabled("File,Well_ID,Depth_Top,Depth_Bottom,UOM\na.jpg,007,100,110,ft\nb.jpg,NA,100,103,m\n")
    assert [(p.well, p.top, p.base) for p in photos] == [("007", 30.48, 33.528), ("NA", 100, 103)]


def test_a_top_below_its_base_is_named_even_where_paths_are_missing():
    with pytest.raises(InputError) as error:
        tabled("Well_ID,Depth_Top,Depth_Bottom,UOM\nA,10,14,m\nB,6437,6354.8,ft\n")
    assert error.value.args[0] == "photos.csv, row 3: top 6437 is not above base 6354.8"
    assert "no column path" in error.value.args[1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            "a.jpg,A,0,30,m\nb.jpg,A,1,2,m\nc.jpg,A,5,6,m",
            r"row 4: 5-6 m of well 'A' overlaps 0-30 m \(photos.csv, row 2",
        ),
        ("a.jpg,A,0,3,m\nb.jpg,A,20,30,ft\nc.jpg,A,40,43,", "row 4: depth_unit is empty"),
        ("a.jpg,A,0,3,yards", "'yards' is neither"),
        ("a.jpg,A,-9,-6,m", "row 2: depths run down the hole"),
        ("d.jpg,A,0,3,m", "row 2: 'd.jpg' is not a file"),
        ("a.jpg,A,0,3,m\na.jpg,A,3,6,m", "row 3: a.jpg is listed twice"),
        ("a.jpg,lanes,0,3,m", "'lanes' would share its files"),
    ],
)
def test_bad_rows_are_named(rows, message):
    with pytest.raises(InputError, match=message):
        tabled(f"path,well,top,base,depth_unit\n{rows}\n")


def test_rectangles_and_counts_go_to_their_photos():
    table = "path,well,top,base,lane_count\na.jpg,A,0,3,\nb.jpg,A,3,6,2\n"
    Path("lanes.csv").write_text("path,x0,y0,x1,y1\nb.jpg,1,2,3,40\n")
    photos = tabled(table, lanes="lanes.csv", lane_count=5)
    assert [(p.lane_count, p.lanes) for p in photos] == [(5, ()), (2, ((1, 2, 3, 40),))]
    with pytest.raises(InputError, match="row 3: lane_count 200 is not a count from 1 to 100"):
        tabled(table.replace(",2", ",200"))
    Path("lanes.csv").write_text("path,x0,y0,x1,y1\nbb.jpg,1,2,3,40\n")
    with pytest.raises(InputError, match=r"row 2: 'bb\.jpg' is not one of the log's photos"):
        tabled(table, lanes="lanes.csv")


def test_batches_share_out_whole_wells():
    photos = [Photo("", "", "", well, top, top + 1) for top, well in enumerate("AAABCCD")]
    assert ["".join(p.well for p in batch_of(photos, n, 2)) for n in range(2)] == ["AAAD", "CCB"]


def test_the_classifier_must_exist():
    log = {"photos": "p", "layout": "left_to_right", "classifier": "facie"}
    with pytest.raises(InputError, match="Did you mean 'facies'"):
        parse_config({"classifiers": {"facies": {}}, "logs": {"core": log}})


@pytest.mark.parametrize("second", ["W_8_250-254.jpg", "W_8_10-14.jpg", "W_8_2-6.jpg"])
def test_numbers_that_could_be_wells_or_boxes_stop_the_run(second):
    with pytest.raises(InputError, match=r"W_7_10-14\.jpg.* could be a well's or a box's"):
        named("W_7_10-14.jpg", second)


def test_a_well_is_one_well_however_it_is_typed():
    assert {p.well for p in tabled("path,well,top,base\na.jpg,Esso B,0,3\nb.jpg,esso_b,3,6\n")} == {"Esso B"}


@pytest.mark.parametrize(
    ("headings", "settings", "expected"),
    [
        ("Top (ft),Base (ft)", {}, (30.48, 33.528)),
        ("from_feet,to_feet", {}, (30.48, 33.528)),
        ("Start [ft],End [ft]", {"columns": {"top": "Start [ft]", "base": "End [ft]"}}, (30.48, 33.528)),
        ("Top (m),Base (m)", {"depth_unit": "ft"}, (100, 110)),
        ("From,To", {"depth_unit": "ft"}, (30.48, 33.528)),
    ],
)
def test_a_unit_in_the_headings_is_heeded(headings, settings, expected):
    (photo,) = tabled(f"path,well,{headings}\na.jpg,A,100,110\n", **settings)
    assert (photo.top, photo.base) == expected
