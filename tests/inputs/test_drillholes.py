import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose
from strataflow.config import load_config
from strataflow.errors import InputError
from strataflow.examples import start_project
from strataflow.structure.inputs.drillholes import Hole, locate, read_holes
from strataflow.structure.inputs.intervals import contact_between
from strataflow.structure.inputs.reading import read_observations
from strataflow.structure.inputs.settings import DrillholeSettings
from strataflow.structure.observations import XYZ
from strataflow.structure.shapes import SHAPES
from strataflow.structure.stratigraphy import Stratigraphy

COLLARS = "BHID,XCOLLAR,YCOLLAR,ZCOLLAR\n007,0,0,100\nNA,500,0,100\n"
WELLS = """name,x,y,z,altitude,top,base,formation
W1,0,0,-1,100,0,10,A
W1,0,0,-1,100,10,20,B
W1,0,0,-1,100,20,30,B
W1,0,0,-1,100,30,40,C
W1,0,0,-1,100,40,50,
W2,90,0,-1,100,0,12,A
W2,90,0,-1,100,12,12.01,B
W2,90,0,-1,100,12.01,40,C
W3,0,90,-1,100,0,14,A
W3,0,90,-1,100,11,33,B
W3,0,90,-1,100,33,40,C
"""
VERTICAL = {"wells": WELLS, "columns": {"wells": {"elevation": "altitude"}}}


def test_a_hole_follows_a_circle_between_stations_and_runs_straight_beyond():
    quarter = 50 * np.pi
    hole = Hole(np.array([1.0, 2, 3]), np.array([[10, 90, 90], [10 + quarter, 90, 0]]))
    along = hole.at([10 + quarter / 3, 5, 30 + quarter, 0, 5]) - [1, 2, 3]
    expected = [[100 - 100 * np.cos(np.pi / 6), 0, -60], [0, 0, -5], [120, 0, -110], [0, 0, 0], [0, 0, -5]]
    assert_allclose(along, expected, atol=1e-9)
    assert_allclose(Hole(np.zeros(3), np.array([[0, 180, 30]])).at(100)[0], [0, -50 * np.sqrt(3), -50], atol=1e-9)


@pytest.mark.parametrize(
    ("surveys", "keys", "drop"),
    [
        ("DIP\n007,0,90,-30\n007,0,450,-30\nNA,0,,-90", {}, 50),
        ("DIP\n007,0,90,30\nNA,0,0,90", {}, 50),
        ("DIP\n007,0,90,30\nNA,0,0,-90", {"dip_down": "negative"}, -50),
        ("INC\n007,0,90,60\nNA,0,0,0", {"columns": {"surveys": {"inclination": "INC"}}}, 50),
        ("DIP\n007,0,90,30\nNA,0,0,-90", {}, "dip_down"),
        ("INC\n007,0,90,60\nNA,0,0,0", {}, "from the horizontal or the vertical"),
        ("DIP\n007,0,90,30\n007,0,90,35", {}, "rows 2, 3: two different surveys"),
    ],
)
def test_holes_go_down_by_any_convention(tmp_path, surveys, keys, drop):
    files = {"collars": COLLARS, "surveys": "BHID,AT,AZ," + surveys}
    for key, text in files.items():
        (tmp_path / key).write_text(text)
    settings = DrillholeSettings(**{key: tmp_path / key for key in files}, **keys)
    if isinstance(drop, str):
        with pytest.raises(InputError, match=drop):
            read_holes(settings)
    else:
        points = locate(read_holes(settings), ["NA", "007"], [10, 100])
        assert_allclose(points, [[500, 0, 90], [50 * np.sqrt(3), 0, 100 - drop]], atol=1e-9)


def test_repeats_count_once_and_a_hole_without_a_collar_is_named(read, refusal):
    intervals = "HoleID,From,To,Lith\n007,0,100,A\n007,0,100,A\n007,100,150,B\n007,150,160,loss\nlost,0,5,A\n"
    holes = {"collars": COLLARS, "intervals": intervals, "depths_in_feet": True}
    message = refusal(contacts=None, drillholes=holes)
    assert "row 6: no collar for hole lost" in message
    assert "row 5: 'loss' is not in the stratigraphy" in message
    model = read(contacts=None, drillholes=holes | {"ignore_holes": ["lost"], "ignore_units": ["loss"]})
    assert model.contacts[["hole", "z", "contact"]].values.tolist() == [["007", pytest.approx(69.52), 0]]


def test_missing_units_ends_and_overlaps_make_no_contact(read, caplog):
    model = read(contacts=None, contacts_mark=None, drillholes=VERTICAL)
    assert model.contacts[["hole", "z", "contact"]].values.tolist() == [["W1", 90, 0], ["W1", 70, 1], ["W3", 67, 1]]
    assert list(model.contacts.source) == ["wells.csv, row 3", "wells.csv, row 5", "wells.csv, row 12"]
    assert "rows 10, 11: intervals overlap in hole W3" in caplog.text
    assert "row 8: thinner than" in caplog.text
    units = model.units
    assert set(units.unit[units.hole == "W2"]) == {0, 2}
    assert not units.z[units.hole == "W3"].between(86, 89).any()
    assert len(read(contacts=None, drillholes=VERTICAL | {"unit_points": 4}).units) == 4


def test_a_table_of_tops_alone(read):
    tops = "well,x,y,kb,top,unit\nW,0,0,50,30,C\nW,0,0,50,0,A\nW,0,0,50,10,B\n"
    assert list(read(contacts=None, drillholes={"wells": tops}).contacts.z) == [40, 20]


def test_messages_about_wells(refusal):
    assert "elevation could be 'z' or 'altitude'" in refusal(contacts=None, drillholes={"wells": WELLS})
    assert "stratigraphy: [A, B, C]" in refusal(contacts=None, stratigraphy=[], drillholes=VERTICAL)
    assert "upside down" in refusal(contacts=None, stratigraphy=["C", "B", "A"], drillholes=VERTICAL)
    upturned = VERTICAL | {"wells": WELLS.replace("30,40,C", "30,4,C")}
    assert "row 5: depths must rise" in refusal(contacts=None, drillholes=upturned)


@pytest.mark.parametrize(
    ("relations", "pair", "name"),
    [
        ({}, "CB", "B"),
        ({}, "AC", None),
        ({"mark": "top"}, "BC", "C"),
        ({"unconformities": "B"}, "BE", "B"),
        ({"unconformities": "B"}, "AD", "B"),
        ({"unconformities": "B"}, "CE", None),
        ({"unconformities": "BD"}, "AE", "B"),
        ({"unconformities": "C", "mark": "top"}, "BE", "C"),
        ({"onlaps": "C"}, "AD", "C"),
        ({"onlaps": "C"}, "AE", None),
        ({"intrusions": "B"}, "EB", "B"),
        ({"intrusions": "B"}, "AC", "A"),
        ({"intrusions": "B", "unconformities": "A"}, "AB", "A"),
    ],
)
def test_which_contact_two_units_meet_at(relations, pair, name):
    order = Stratigraphy.of("ABCDE", **relations)
    index = contact_between(order, *map(order.units.index, pair))
    assert (order.contacts[index].name if index >= 0 else None) == name


def test_the_example_lies_on_its_known_geometry(tmp_path, monkeypatch):
    start_project(tmp_path, "drillholes")
    monkeypatch.chdir(tmp_path)
    model = read_observations(load_config().models["drillholes"])
    shape, contacts = SHAPES["dome"](np.random.default_rng(0)), model.contacts
    assert len(contacts) == len(Path("data/intervals.csv").read_text().splitlines()) - 1 - 25
    assert np.abs(shape.levels(contacts[XYZ].to_numpy())[contacts.index, contacts.contact]).max() < 0.02
    assert (model.stratigraphy.unit_at(shape.levels(model.units[XYZ].to_numpy())) == model.units.unit).all()


def test_a_hole_is_one_hole_however_it_is_typed(read):
    drilled = {
        "collars": "hole,x,y,z\nDH 1,0,0,100\n",
        "surveys": "hole,depth,azimuth,dip\ndh_1,0,90,30\n",
        "intervals": "hole,from,to,unit\nDh 1,0,10,A\nDH_1,10,20,B\n",
    }
    assert_allclose(read(contacts=None, drillholes=drilled).contacts[XYZ], [[10 * np.sqrt(0.75), 0, 95]], atol=1e-9)
    wells = "hole,x,y,z,top,unit\nw1,0,0,100,0,A\nW1,0,0,100,10,B\n"
    assert_allclose(read(contacts=None, drillholes={"wells": wells}).contacts[XYZ], [[0, 0, 90]], atol=1e-9)


def test_the_setting_that_a_message_offers_works_as_typed(read, refusal):
    offered = re.search(r"as in `(.*)`", refusal(contacts=None, drillholes={"wells": WELLS}))[1]
    assert len(read(contacts=None, **yaml.safe_load(offered.replace("HEADING", "altitude"))).contacts) == 3
