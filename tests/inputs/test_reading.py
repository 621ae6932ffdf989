from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from strataflow.errors import InputError
from strataflow.structure.bands import unit_probabilities
from strataflow.structure.inputs.reading import read_contacts
from strataflow.structure.observations import VECTOR, XYZ, Observations

R = np.sqrt(0.5)


def rows(header, *lines):
    """A table of measurements along a line between the two contacts."""
    return "\n".join([f"x,y,z,{header}", *(f"{20 + place},50,50,{line}" for place, line in enumerate(lines))]) + "\n"


def test_gempy_tables_with_a_fault_among_the_formations(read, picks, tmp_path):
    contacts = pd.concat([picks, picks[:2]]).rename(columns={"unit": "formation"}).to_csv(index=False)
    dips = rows("azimuth,dip,polarity,formation", "90,315,1,A", "450,45,1,b", "90,180,1,B", "90,45,1,F")
    model = read(contacts=contacts + "23,50,50,F\n23,10,50,F\n", orientations=dips, fault_settings=["F"])
    model.save(tmp_path / "saved")
    model = Observations.load(tmp_path / "saved")
    assert len(model.contacts) == len(picks)
    assert_allclose(model.planes[VECTOR], [[-R, 0, R], [R, 0, R], [0, 0, -1]], atol=1e-12)
    assert_allclose(model.faults.sort_values("y")[VECTOR], [[np.nan] * 3, [R, 0, R]], atol=1e-12)
    assert model.planes.source[1] == "orientations.csv, row 3"


def test_polarity(read, refusal):
    dips = rows("strike,dip,polarity", "180,45,1", "180,45,0", "180,45,0.0", "180,45,-1", "180,45,")
    assert "rows 3, 4: polarity 0 means overturned to some tools" in refusal(orientations=dips)
    planes = read(orientations=dips, polarity_codes={0: "overturned"}).planes
    assert_allclose(planes.vx, [-R, R, R, R, -R])  # by the right-hand rule, strike 180 dips west
    assert list(planes.polarised) == [True, True, True, True, False]
    assert_allclose(read(orientations=dips, polarity_codes={0: "upright", 1: "overturned"}).planes.vz[:2], [-R, R])
    assert "row 2: polarity 1" in refusal(orientations=dips, polarity_codes={0: "upright"})


def test_vectors_without_data_or_a_component(read, refusal, caplog):
    assert "no column vy" in refusal(orientations=rows("OrientX,OrientZ", "-0.9,0.3"))
    planes = read(orientations=rows("OrientX,OrientY,OrientZ", "3,0,4", "-99999,0,-99999.000")).planes
    assert_allclose(planes[VECTOR], [[0.6, 0, 0.8]])
    assert "row 3: no orientation" in caplog.text


def test_foliations_lineations_and_plunges(read):
    lines = rows("trend,plunge,alpha,weight", "90,45,,", "0,90,60,0.5")
    model = read(foliations=rows("dipdir,dip", "0,90"), lineations=lines, plunge={"trend": 180, "plunge": 45})
    assert_allclose(model.planes[[*VECTOR, "polarised"]].astype(float), [[0, 1, 0, 0]], atol=1e-12)
    # Straight down through beds that dip 30 degrees is 150 degrees from the way up.
    assert_allclose(model.lines[[*VECTOR, "angle", "weight"]], [[R, 0, -R, 90, 1], [0, 0, -1, 150, 0.5]], atol=1e-12)
    assert_allclose(model.plunges[VECTOR], [[0, -R, -R]], atol=1e-12)
    assert_allclose(read(fold_axes=rows("trend,plunge", "90,0", "0,0")).plunges[VECTOR], np.eye(3)[:2], atol=1e-12)


def test_every_problem_of_a_model_at_once(refusal, picks):
    message = refusal(
        contacts=picks.to_csv(index=False) + "1,2,deep,A\n1,2,3,Basment\n10,10,60,B\n500,0,0,B\n",
        orientations=rows("strike,dip_direction,dip,weight", "0,90,30,1", "0,200,30,1", ",,30,1", "0,,-5,1", "0,,5,0"),
        units="x,y,0,unit\n1,2,3,A\n",
        stratigraphy=["A", "B", "Basement"],
        bounds=[[0, 0, 0], [100, 100, 100]],
    )
    for part in [
        "contacts.csv, row 14: z 'deep' is not a number",
        "contacts.csv, row 15: 'Basment' is not in the stratigraphy. Did you mean 'Basement'?",
        "contacts.csv, rows 2, 16: two different contacts at one point",
        "contacts.csv, row 17: outside the bounds",
        "orientations.csv, row 3: strike and dip_direction disagree",
        "orientations.csv, row 4: a dip without its direction",
        "orientations.csv, row 5: dip must be",
        "orientations.csv, row 6: weight must be",
        "units.csv: no column z. Found: x, y, 0, unit",
    ]:
        assert part in message


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"contacts_mark": None}, "contacts_mark is required"),
        ({"stratigraphy": ["A", "Beds"], "onlaps": ["Bed"]}, "'Bed' is not in the stratigraphy. Did you mean 'Beds'?"),
        ({"stratigraphy": ["A", "B", "A"]}, "'A' is given twice"),
        ({"stratigraphy": []}, "stratigraphy: [A, B]"),
        ({"unconformities": ["C"]}, "no base of C"),
        ({"fault_settings": {"F": {"ends_on": ["G"]}, "G": {"ends_on": ["F"]}}}, "goes round in a circle"),
        ({"fault_settings": {"F": {"cuts": ["Z"]}}}, "fault_settings.F.cuts: 'Z' is not"),
        ({"fault_settings": {"F": None}}, "no table has points of a fault 'F'"),
        ({"bounds": [[0, 0, 9], [9, 9, 0]]}, "lowest corner"),
        ({"faults": rows("fault", "F", "F")}, "fault 'F' is only a trace"),
        ({"faults": rows("fault,dip", "F,60", "F,60")}, "no dip_direction"),
        ({"contacts": "x,y,z,unit\n117.1,-22.5,500,A\n117.2,-22.6,300,B\n"}, "look like degrees"),
        ({"contacts": "x,y,z,unit\n1,1,1,A\n"}, "needs `bounds`"),
    ],
)
def test_mistakes_are_named(refusal, keys, cause):
    assert cause in refusal(**keys)


def test_normals_that_point_to_older_rock(read, refusal, picks):
    normals = picks[XYZ].assign(nx=0.1, ny=0, nz=-1)
    assert "contradict the order of the contacts" in refusal(orientations=normals)
    assert (read(orientations=normals, vectors_point_to="older").planes.vz > 0.99).all()
    few = normals.assign(nz=np.where(np.arange(len(normals)) < 3, -1, 1))
    assert (read(orientations=few).planes.vz < 0).sum() == 3


def test_depths_for_z_stop_but_an_overturned_pile_does_not(read, refusal, picks):
    flipped = picks.assign(z=100 - picks.z)
    assert "z may be a depth" in refusal(contacts=flipped)
    assert read(contacts=flipped, orientations=rows("dip_direction,dip,polarity", "0,0,-1")).planes.vz[0] == -1


def test_nested_closed_bodies_pass(read):
    directions = np.random.default_rng(0).normal(size=(60, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    shells = pd.DataFrame(directions * np.tile([[30], [20]], (30, 1)), columns=XYZ).assign(unit=["A", "B"] * 30)
    assert len(read(contacts=shells).contacts) == 60


def test_tops_given_where_bases_are_meant(read, refusal, picks):
    tops, units = picks.replace({"A": "B", "B": "C"}), picks.assign(z=picks.z + 8)
    assert "Set contacts_mark: top" in refusal(contacts=tops, units=units)
    model = read(contacts=tops, units=units, contacts_mark="top")
    assert model.contacts.groupby("contact").z.mean().to_dict() == {0: 60, 1: 40}


def test_bounds(read, picks, caplog):
    assert_allclose(read().bounds, [[2, 2, 38], [98, 98, 62]])
    assert len(read(bounds=[[10, 10, 40], [90, 90, 60]]).contacts) == 12
    assert len(read(bounds=[[0, 0, 0], [60, 100, 100]], crop=True).contacts) == 8
    assert "rows 10, 11, 12, 13: outside the bounds" in caplog.text
    assert_allclose(read(contacts=picks[picks.y == 10]).bounds[:, 1], [2, 18])
    assert "all points lie in one plane" in caplog.text


def test_series_come_from_the_unit_or_else_the_surroundings(read, picks):
    tilted = picks.assign(z=np.where(picks.unit == "A", 50 + picks.x / 5, 5))
    dips = "x,y,z,dipdir,dip,unit\n30,50,57,0,9,\n70,50,62,0,9,\n50,90,60,0,9,\n9,9,9,0,9,A\n8,8,8,0,9,Plug\n"
    order = {"stratigraphy": ["A", "Plug", "B", "C"], "unconformities": ["A"], "intrusions": ["Plug"]}
    planes = read(contacts=tilted, orientations=dips, **order).planes
    assert list(planes.series) == [0, 2, 0, 0, 1]
    assert list(planes.polarised) == [True, True, True, True, False]


@pytest.mark.parametrize("seed", [0, 1])
def test_a_trace_and_a_dip_give_the_plane_that_holds_the_trace(read, seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(0.0, 100, 10))
    z = 50 + 10 * np.sin(y / 15)
    trace = pd.DataFrame({"x": 100 - z, "y": y, "z": z, "fault": "F"})
    faults = read(faults=trace, fault_settings={"F": {"dip": 45, "dip_direction": 90}}).faults
    assert_allclose(faults[VECTOR], [[R, 0, R]] * 10, atol=1e-9)
    undipped = read(faults=trace.assign(fault=["Main fault", "main\xa0Fault"] * 5))
    assert list(undipped.fault_settings) == ["Main fault"]
    assert undipped.faults.vx.isna().all()


def test_a_curved_vertical_trace(read):
    turn = np.linspace(-0.8, 0.8, 21)
    arc = pd.DataFrame({"x": 80 * np.cos(turn), "y": 80 * np.sin(turn), "z": 70, "fault": "F", "dip": 90})
    faults = read(faults=arc).faults
    assert (np.abs(faults.vx * faults.x + faults.vy * faults.y) / 80 > 0.999).all()


def test_withheld_contacts(read):
    order = read().stratigraphy
    Path("held.csv").write_text("East;North;RL;Formation\n1,5;2;3;B\n")
    assert read_contacts(Path("held.csv"), order)[[*XYZ, "contact"]].values.tolist() == [[1.5, 2, 3, 1]]
    Path("held.csv").write_text("x,y,z,unit\n1,2,3,C\n")
    with pytest.raises(InputError, match="row 2: the model has no contact of this name"):
        read_contacts(Path("held.csv"), order)


@pytest.mark.parametrize(
    ("mark", "names", "inside", "expected", "roomless"),
    [
        ("base", "AB", "", "ABC", "D"),  # no hole reached the base of C
        ("base", "AC", "", "ACD", "B"),
        ("top", "BD", "", "ABD", "C"),  # below the top of B lies B
        ("top", "CD", "", "BCD", "A"),
        ("base", "AC", "B", "ABD", "C"),
    ],
)
def test_of_units_that_nothing_separates_the_one_that_was_seen_fills_the_room(
    read, picks, caplog, mark, names, inside, expected, roomless
):
    contacts = picks.assign(unit=picks.unit.map(dict(zip("AB", names, strict=True))))
    units = f"x,y,z,unit\n50,50,50,{inside}\n" if inside else None
    order = read(contacts=contacts, units=units, stratigraphy=list("ABCD"), contacts_mark=mark).stratigraphy
    heights = dict(zip(names, (60, 40), strict=True))
    levels = np.array([[70.0], [50], [30]]) - [heights.get(contact.name, np.nan) for contact in order.contacts]
    assert "".join(order.units[unit] for unit in order.unit_at(levels)) == expected
    assert unit_probabilities(levels, order) == pytest.approx(np.eye(4)[["ABCD".index(unit) for unit in expected]])
    assert f"where {roomless} would lie" in caplog.text


def test_a_mistyped_coordinate_does_not_blow_up_the_bounds(read, refusal, picks):
    picks["y"] += 7_010_000
    picks.loc[3, "y"] = 701_009
    assert refusal(contacts=picks).startswith("contacts.csv, row 5: far from all the other points.")
    assert len(read(contacts=picks, bounds=[[0, 0, 0], [100, 8e6, 100]]).contacts) == 12
    picks.loc[3, "y"] = 7_011_000  # a step-out hole
    assert read(contacts=picks).bounds[1, 1] > 7_011_000
