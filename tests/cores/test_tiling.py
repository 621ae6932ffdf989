import numpy as np
import pytest
from PIL import Image
from strataflow.cores.bioturbation import class_of_label, grade_of_percent, mean_over_beds
from strataflow.cores.settings import TileSource
from strataflow.cores.tiles import open_pixels
from strataflow.cores.tiling import make_tiles
from strataflow.errors import InputError


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    rng = np.random.default_rng(0)

    def write(name, content=(32, 32)):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        else:
            Image.fromarray(rng.integers(256, size=(*content[::-1], 3), dtype=np.uint8)).save(path)

    return write


@pytest.fixture
def cut(tmp_path):
    def cut(*sources, classes=None):
        given = [TileSource(**source if isinstance(source, dict) else {"path": source}) for source in sources]
        return make_tiles(given, 5, classes, tmp_path / "pixels")

    return cut


def test_percentages_and_labels_fall_in_the_papers_classes():
    assert grade_of_percent(np.array([0, 1, 4, 5, 30, 31, 60, 99, 100])).tolist() == [0, 1, 1, 2, 2, 3, 3, 5, 6]
    labels = ["0", "BI 2", "bi_3-6", "BI 1–2", "BI 1-6", "7", "shale"]
    three = ["BI 0", "BI 1-2", "BI 3-6", "BI 1-2", None, None, None]
    assert [class_of_label(label, "three_class") for label in labels] == three
    assert [class_of_label(label, "two_class") for label in labels[:5]] == ["BI 0"] + ["BI 1-6"] * 4


def test_beds_are_weighted_by_their_thickness_in_the_tile():
    beds = np.array([[0, 1, 1], [1, 9, 5]])
    assert mean_over_beds(beds, 0, 4) == (1 * 1 + 3 * 5) / 4
    assert np.isnan(mean_over_beds(beds, 7, 11))


def test_clutter_among_class_folders_is_never_a_class_or_a_tile(write, cut):
    for name in ("t/sand/007/a.png", "t/mud/b.JPG", "t/.ipynb_checkpoints/c.png", "t/mud/.ipynb_checkpoints/d.png"):
        write(name)
    for name in ("t/.DS_Store", "t/mud/._b.jpg", "t/sand/Thumbs.db"):
        write(name, "clutter")
    tiles = cut("t")
    assert tiles[["label", "well"]].to_numpy().tolist() == [["mud", ""], ["sand", "007"]]


def test_every_bad_picture_is_named_at_once(write, cut):
    write("t/a/good.png")
    write("t/a/bad.png", "text")
    write("t/b/strip.png", (30, 300))
    with pytest.raises(InputError, match=r"(?s)bad\.png: not an image.*strip\.png: a strip"):
        cut("t")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("path,label\nb.png,BI 0", r"row 2: b\.png is not a file"),
        ("path,label,split\na.png,BI 0,holdout", "row 2: split 'holdout'"),
        ("path,label\na.png,BI 1-6", "row 2: label 'BI 1-6' is not one of the classes"),
        ("path,label\na.png,0\na.png,4", r"different labels: .*row 2 \(BI 0\).*row 3 \(BI 3-6\)"),
        ("path,label,x0,y0,x1,y1\na.png,0,0,0,20,", "row 2: give all of x0"),
        ("path,label,x0,y0,x1,y1\na.png,0,20,0,50,30", "row 2: the rectangle is outside"),
        ("path,label,pixels_per_cm\na.png,0,10", r"row 2: .* 3\.2 cm across"),
    ],
)
def test_a_mistake_in_a_table_names_its_row(write, cut, rows, message):
    write("a.png")
    write("tiles.csv", rows)
    with pytest.raises(InputError, match=message):
        cut("tiles.csv", classes="three_class")


def test_rectangles_are_cut_from_photos_and_a_later_source_corrects_a_label(write, cut, tmp_path):
    write("data/box.png", (448, 224))
    write("data/first.csv", "path,label,x0,y0,x1,y1\nbox.png,Sand,0,0,224,224\nbox.png,sand,224,0,448,224")
    write("review.csv", "path,label,x0,y0,x1,y1\ndata/box.png,mud,224,0,448,224")
    tiles = cut("data/first.csv", "review.csv")
    assert tiles[["path", "label"]].to_numpy().tolist() == [["box.png", "Sand"], ["data/box.png", "mud"]]
    assert np.array_equal(np.hstack(open_pixels(tmp_path / "pixels")[tiles.slot]), Image.open("data/box.png"))


def test_an_outcrop_is_cut_into_tiles_of_the_stated_size(write, cut):
    write("t/sand/cliff.png", (130, 80))
    tiles = cut({"path": "t", "pixels_per_cm": 8})
    assert len(tiles) == 6 and set(tiles.x1 - tiles.x0) == set(tiles.y1 - tiles.y0) == {40}


@pytest.mark.parametrize("size", [(40, 160), (160, 40)])
@pytest.mark.parametrize(("measure", "values"), [("bi", (0, 4)), ("percent", (0, 50))])
def test_a_depth_log_labels_the_tiles_of_a_strip(write, cut, caplog, size, measure, values):
    write("strip.png", size)
    write("strips.csv", "path,well,top,base\nstrip.png,NA,10,10.2")
    write("log.csv", f"well,top,base,{measure}\nNA,10,10.075,{values[0]}\nNA,10.075,10.15,{values[1]}")
    tiles = cut({"path": "strips.csv", "depth_log": "log.csv"}, classes="three_class")
    assert tiles.label.tolist() == ["BI 0", "BI 1-2", "BI 3-6"]
    assert np.allclose(tiles.x0 + tiles.y0, [0, 40, 80])
    assert "1 tiles are left out" in caplog.text


def test_strips_in_feet_meet_a_log_in_metres(write, cut):
    write("strip.png", (40, 120))
    write("strips.csv", "path,well,top,base,depth_unit\nstrip.png,A,100,100.5,ft")
    write("log.csv", "well,top,base,grade\nA,30,30.53,0\nA,30.53,31,5")
    tiles = cut({"path": "strips.csv", "depth_log": "log.csv", "depth_log_columns": {"bi": "grade"}})
    assert tiles.label.iloc[[0, -1]].tolist() == ["BI 0", "BI 5"]
    assert np.allclose(tiles.y1 - tiles.y0, 120 * 5 / 15.24)


def test_overlapping_beds_are_refused(write, cut):
    write("strip.png", (40, 160))
    write("strips.csv", "path,well,top,base\nstrip.png,A,10,10.2")
    write("log.csv", "well,top,base,bi\nA,10,10.2,0\nA,10.1,10.3,2")
    with pytest.raises(InputError, match=r"row 3: its top lies inside"):
        cut({"path": "strips.csv", "depth_log": "log.csv"})


def test_a_log_in_percent_is_read_as_typed_but_fractions_are_refused(write, cut):
    write("strip.png", (50, 100))
    write("strips.csv", "path,well,top,base\nstrip.png,Esso B,0,0.1\n")
    source = {"path": "strips.csv", "depth_log": "log.csv"}
    write("log.csv", "well,top,base,percent\n,m,m,%\nESSO_B,0,0.05,0%\nesso b,0.05,0.1,45 %\n")
    assert list(cut(source).label) == ["BI 0", "BI 3"]
    write("log.csv", "well,top,base,percent\nEsso B,0,0.05,0\nEsso B,0.05,0.1,0.45\n")
    with pytest.raises(InputError, match=r"log\.csv: no percent is above 1"):
        cut(source)
