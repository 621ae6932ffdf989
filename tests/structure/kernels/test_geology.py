"""The default recipe on shapes whose geometry is known. Distances are in metres; the beds are 15 m thick."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import pyvista as pv
import strataflow
from strataflow.errors import InputError
from strataflow.structure.constraints import Constraints
from strataflow.structure.graph import Graph
from strataflow.structure.inputs.settings import FaultSettings
from strataflow.structure.kernels.settings import KernelSettings
from strataflow.structure.kernels.training import train
from strataflow.structure.measuring import thicknesses, throws, unit_volumes
from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import VECTOR, XYZ, Observations, table_of
from strataflow.structure.products.sampling import Sampler
from strataflow.structure.settings import MeshSettings
from strataflow.structure.shapes import BOX, SHAPES, UNITS
from strataflow.structure.surfaces import as_grid, contact_surfaces, distances, fault_surfaces
from strataflow.structure.synthetic import Survey, observe, points_on_contacts, stratigraphy_of
from strataflow.structure.validation import errors, split


class Model:
    def __init__(self, observations, tetrahedra=30_000, **settings):
        self.observations, self.order = observations, observations.stratigraphy
        self.mesh = mesh = build_mesh(observations, MeshSettings(tetrahedra=tetrahedra))
        graph, settings = Graph.of(mesh), KernelSettings(**{"members": 1, "steps": 45} | settings)
        mesh.values.update(train(observations, mesh, graph, Constraints.of(observations, graph), settings).values)
        self.surfaces = contact_surfaces(as_grid(mesh), mesh.values["levels"], self.order, mesh.values["spreads"])

    def errors(self, shape, noise=0.0):
        rng = np.random.default_rng(1)
        truth = contacts_of(points_on_contacts(shape, 300, rng), self.order).assign(group="")
        truth[XYZ] += rng.normal(0, noise, (300, 3))
        return errors(truth, self.surfaces, self.observations)

    def error(self, shape):
        return self.errors(shape).distance_m.mean(skipna=False)

    def throws(self):
        return throws(self.mesh, self.observations)


def contacts_of(table, order):
    return table_of("contacts", table.assign(contact=table.unit.map([c.name for c in order.contacts].index)))


def case(name, **survey):
    rng = np.random.default_rng(5)
    shape = SHAPES[name](rng)
    order, tables, rows = stratigraphy_of(shape), observe(shape, Survey(**survey), rng), {}
    if "orientations" in tables:
        dips = tables["orientations"]
        dip, azimuth = np.radians([dips.dip, dips.dip_direction])
        normals = np.array([np.sin(dip) * np.sin(azimuth), np.sin(dip) * np.cos(azimuth), np.cos(dip)])
        dips[VECTOR] = (normals * dips.polarity.to_numpy()).T
        rows["planes"] = dips.assign(polarised=True, series=dips.unit.map({c.name: c.series for c in order.contacts}))
    if "units" in tables:
        rows["units"] = tables["units"].assign(unit=tables["units"].unit.map(order.units.index))
    if "faults" in tables:
        numbers = tables["faults"].fault.map(list(shape.faults).index)
        rows["faults"] = tables["faults"].assign(fault=numbers, **dict.fromkeys(VECTOR, np.nan))
    faults = {name: FaultSettings(**shape.settings.get("fault_settings", {}).get(name, {})) for name in shape.faults}
    rows = {kind: table_of(kind, table) for kind, table in rows.items()}
    return shape, Observations(
        order, shape.bounds, contacts_of(tables["contacts"], order), **rows, fault_settings=faults
    )


@cache
def fitted(name):
    shape, observations = case(name)
    return shape, Model(observations)


@pytest.mark.parametrize(
    ("name", "most"),
    [
        *[("fold", 0.4), ("overturned", 1.2), ("dome", 0.3), ("unconformity", 0.4), ("onlap", 0.3), ("intrusion", 0.6)],
        *[("faulted", 0.15), ("fault_network", 0.2), ("fault_tip", 0.3)],
    ],
)
def test_surfaces_and_units_match_the_truth(name, most):
    shape, model = fitted(name)
    assert model.error(shape) < most
    true_units = model.order.unit_at(shape.levels(model.mesh.points))
    off_contacts_and_faults = (np.abs(shape.levels(model.mesh.points)) > 0.01).all(axis=1)
    off_contacts_and_faults &= (np.abs(model.mesh.values.get("fault_levels", np.ones((1, 1)))) > 0.5).all(axis=1)
    assert (model.mesh.values["unit"] == true_units)[off_contacts_and_faults].mean() > 0.97
    probabilities = model.mesh.values["probabilities"]
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (probabilities.argmax(axis=1) == model.mesh.values["unit"])[off_contacts_and_faults].mean() > 0.99


def test_a_basin_hundreds_of_times_wider_than_deep_needs_no_setting():
    shape, observations = case("basin", holes=60, dips=0, units=0)
    assert Model(observations).error(shape) < 25  # of beds 240 m thick


def test_only_the_intrusion_is_a_closed_shell():
    surfaces = fitted("intrusion")[1].surfaces
    assert {name for name, surface in surfaces.items() if surface.n_open_edges == 0} == {"Ore"}
    assert all(len(surface.split_bodies()) == 1 for surface in fitted("fold")[1].surfaces.values())


def test_nothing_older_survives_above_the_erosion_surface():
    shape, model = fitted("unconformity")
    assert shape.levels(np.asarray(model.surfaces["Limestone"].points))[:, 1].max() == pytest.approx(0, abs=0.3)


def test_volumes_and_thicknesses_are_those_of_the_beds():
    shape, model = fitted("dome")
    points = np.random.default_rng(0).uniform(*BOX, (200_000, 3))
    shares = np.bincount(model.order.unit_at(shape.levels(points))) / len(points)
    assert unit_volumes(model.mesh, model.order) == pytest.approx(shares * BOX[1].prod(), rel=0.03)
    flat = fitted("onlap")[1]
    assert np.median(thicknesses(flat.surfaces, flat.order)["Upper sandstone"]) == pytest.approx(17, abs=0.1)


def test_an_offset_is_sharp_and_its_throw_is_measured():
    shape, model = fitted("faulted")
    assert model.throws().throw.to_numpy() == pytest.approx(12, abs=0.5)
    centres = np.asarray(model.surfaces["Limestone"].cell_centers().points)
    beside_the_fault = np.abs(shape.faults["Main"](centres)) > 0.05
    assert np.abs(shape.levels(centres)[beside_the_fault, 2]).max() < 0.6  # a ramp would stray by half the throw
    fault = fault_surfaces(model.mesh, model.observations)["Main"]
    assert np.abs(shape.faults["Main"](np.asarray(fault.points))).max() < 0.05


def test_one_fault_ends_on_another_whose_throw_varies():
    shape, model = fitted("fault_network")
    cross = fault_surfaces(model.mesh, model.observations)["Cross"]
    assert shape.faults["Main"](np.asarray(cross.points)).min() == pytest.approx(0, abs=0.5)
    measured = model.throws()
    assert measured[measured.fault == "Cross"].throw.median() == pytest.approx(7, abs=0.5)
    south = measured[(measured.fault == "Main") & (measured.y < 80)]
    assert south.throw.to_numpy() == pytest.approx(8 + south.y.to_numpy() / 25, abs=0.6)


def test_a_finite_fault_dies_out():
    model = fitted("fault_tip")[1]
    measured = model.throws()
    assert measured.throw[measured.y < 10].mean() == pytest.approx(12, abs=1)
    assert measured.throw[measured.y > 115].abs().max() < 1
    assert fault_surfaces(model.mesh, model.observations)["Main"].bounds.y_max < 150


def test_a_stated_throw_places_a_hanging_wall_that_has_no_data():
    shape, observations = case("faulted", units=0)
    kept = {
        k: t[shape.faults["Main"](t[XYZ].to_numpy()) < 0]
        for k in ("contacts", "planes")
        for t in [getattr(observations, k)]
    }
    model = Model(replace(observations, **kept, fault_settings={"Main": FaultSettings(throw=12)}))
    assert model.throws().throw.median() == pytest.approx(12, abs=0.5)


@pytest.mark.parametrize("cuts", [None, ["Siltstone"]])
def test_a_fault_under_cover_does_not_offset_it(cuts):
    """Whether the user says so or not."""
    _, observations = case("unconformity")
    picks = pd.DataFrame([[90.0, 0, 0], [90, 200, 0], [60, 0, 120], [60, 200, 120]], columns=XYZ)
    faults = table_of("faults", picks.assign(fault=0, **dict.fromkeys(VECTOR, np.nan)))
    contacts = observations.contacts.copy()
    contacts.loc[(contacts.contact > 1) & (contacts.x > 90 - contacts.z / 4), "z"] -= 6
    faulted = replace(observations, contacts=contacts, faults=faults, units=observations.units[:0])
    model = Model(replace(faulted, fault_settings={"F": FaultSettings(cuts=cuts)}))
    medians = model.throws().groupby("contact").throw.median()
    assert medians["Shale"] == pytest.approx(0, abs=0.1)
    assert medians["Lower sandstone"] > 3
    top = fault_surfaces(model.mesh, model.observations)["F"].bounds.z_max
    assert top < 85 if cuts else top == 120


def test_flipping_a_fault_normal_changes_nothing():
    _, observations = case("faulted", dips=10)
    meshes = []
    for sense in (1, -1):
        faults = observations.faults[:1].assign(vx=sense * 0.8, vy=0.0, vz=sense * 0.6)
        meshes.append(build_mesh(replace(observations, faults=faults), MeshSettings(tetrahedra=2000)))
    assert np.array_equal(meshes[0].sides, meshes[1].sides)
    heights = (meshes[0].points - faults[XYZ].to_numpy()) @ [0.8, 0, 0.6]
    assert np.array_equal(meshes[0].sides[np.abs(heights) > 0.5, 0], heights[np.abs(heights) > 0.5] > 0)


def test_a_90_percent_band_holds_most_withheld_contacts():
    shape, observations = case("rough", contacts=150, contact_noise=0.3, dip_noise=3)
    table = Model(observations, members=2).errors(shape, noise=0.3)
    assert 0.8 <= (table.distance_m <= 1.645 * table.spread_m).mean() <= 0.95


def test_a_mistyped_contact_does_not_bend_the_surface():
    shape, observations = case("fold", contact_noise=0.1)
    contacts = observations.contacts.copy()
    contacts.loc[contacts.z.idxmin(), "z"] += 40
    assert Model(replace(observations, contacts=contacts)).error(shape) < 0.5


def test_a_surer_contact_wins():
    corners = [[x, y, 50.0, 1.0] for x in (20, 100, 180) for y in (20, 180)]
    rows = pd.DataFrame([*corners, [100, 100, 50, 100], [100.1, 100, 56, 0.01]], columns=[*XYZ, "weight"])
    order = fitted("fold")[1].order
    model = Model(Observations(order, BOX, table_of("contacts", rows.assign(contact=2))), 5000)
    assert list(model.surfaces) == ["Limestone"]
    assert model.surfaces["Limestone"].points[:, 2] == pytest.approx(50, abs=0.5)


def test_unit_points_alone_give_ordered_surfaces():
    shape, observations = case("fold", dips=0)
    grid = np.array([[x, y, z] for x in range(10, 200, 20) for y in (30, 100, 170) for z in range(2, 120, 4)], float)
    units = pd.DataFrame(grid, columns=XYZ).assign(unit=observations.stratigraphy.unit_at(shape.levels(grid)))
    model = Model(replace(observations, contacts=observations.contacts[:0], units=table_of("units", units)))
    assert list(model.surfaces) == UNITS[:-1]
    assert model.error(shape) < 1.5


def test_a_unit_point_pushes_a_contact_where_nothing_else_holds_it():
    _, observations = case("rough", contacts=25, dips=0, units=0)
    free = Model(observations, 10_000)
    place = np.array(free.surfaces["Shale"].points[free.surfaces["Shale"]["spread"].argmax()]).clip(1, 199)
    sample = table_of("units", pd.DataFrame([place + np.array([0, 0, 1.5])], columns=XYZ).assign(unit=1))
    pushed = Model(replace(observations, units=sample), 10_000).mesh
    assert pushed.values["unit"][(pushed.points == sample[XYZ].to_numpy()).all(axis=1)] == [1]


@pytest.mark.parametrize("kind", ["foliation", "angles"])
def test_other_orientations_improve_on_contacts_alone(kind):
    shape, observations = case("fold", units=0)
    observations = replace(observations, contacts=observations.contacts.groupby("contact").head(3))
    planes, rng = observations.planes, np.random.default_rng(0)
    normals = planes[VECTOR].to_numpy()
    vectors = rng.normal(size=normals.shape)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    extra = {
        "foliation": {"planes": planes.assign(polarised=False, **dict(zip(VECTOR, -normals.T, strict=True)))},
        "angles": {
            "lines": planes.assign(
                angle=np.degrees(np.arccos((vectors * normals).sum(axis=1))),
                **dict(zip(VECTOR, vectors.T, strict=True)),
            )
        },
    }[kind]
    bare = replace(observations, planes=planes[:0])
    informed = replace(bare, **{key: table_of(key, table) for key, table in extra.items()})
    assert Model(informed, 15_000).error(shape) < 0.7 * Model(bare, 15_000).error(shape)


def test_a_stated_plunge_makes_the_surfaces_cylindrical():
    _, observations = case("fold", contacts=20, contact_noise=1, units=0)
    normals = observations.planes[VECTOR].to_numpy()
    axis = np.linalg.eigh(normals.T @ normals)[1][:, 0]
    plunges = table_of("plunges", observations.planes[:1].assign(**dict(zip(VECTOR, axis, strict=True))))
    bare = replace(observations, planes=observations.planes[:0])

    starts = np.random.default_rng(0).uniform([60, 80, 40], [140, 120, 80], (200, 3))

    def rise_along_axis(observations):
        rock = Sampler(Model(observations, 60_000).mesh)
        return np.abs(rock(starts + 70 * axis)["levels"] - rock(starts - 70 * axis)["levels"]).mean()

    assert rise_along_axis(replace(bare, plunges=plunges)) < rise_along_axis(bare) / 3


def test_distances_are_right_beside_collapsed_triangles():
    surface = pv.PolyData.from_regular_faces([[0.0, 0, 0], [9, 0, 0], [0, 9, 0], [2, 2, 0]], [[3, 3, 3], [0, 1, 2]])
    assert distances(np.array([[2.0, 2, 1], [1, 5, -3]]), surface) == pytest.approx([1, 3])


def test_moving_rescaling_or_shuffling_gives_the_same_geology():
    _, observations = case("dome", contacts=30, dips=10, contact_noise=0.3, dip_noise=3)
    plain = Model(observations, 4000).mesh

    def changed(scale=1.0, shift=0.0):
        tables = {
            kind: getattr(observations, kind).sample(frac=1, random_state=0) for kind in ("contacts", "planes", "units")
        }
        for table in tables.values():
            table[XYZ] = table[XYZ] * scale + shift
        return Model(replace(observations, bounds=observations.bounds * scale + shift, **tables), 4000).mesh

    assert np.array_equal(changed().values["levels"], plain.values["levels"])
    in_utm_feet = changed(1 / 0.3048, np.array([612_000, 7_431_000, -300]))
    assert np.abs(in_utm_feet.values["levels"] * 0.3048 - plain.values["levels"]).mean() < 0.05


def test_folds_leave_out_each_hole_once_and_whole():
    _, observations = case("fold", holes=11, dips=20)
    withheld = []
    for fold in range(3):
        kept, left_out = split(observations, fold, 3)
        assert not set(kept.contacts.hole) & set(left_out.hole)
        assert len(kept.contacts) + len(left_out) == len(observations.contacts)
        withheld += list(left_out.index)
    assert sorted(withheld) == list(observations.contacts.index)


def test_a_loss_that_is_no_number_gives_a_message_and_no_model():
    contacts = pd.DataFrame({"x": [0, 9, 0], "y": [0, 0, 9], "z": [1, 2, 3], "unit": "A", "weight": 1e-320})
    with pytest.raises(InputError, match="the loss is not a number"):
        strataflow.fit_model(contacts=contacts, stratigraphy=["A", "B"], contacts_mark="base", mesh={"tetrahedra": 500})
