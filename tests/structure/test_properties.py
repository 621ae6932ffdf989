import json

import numpy as np
import pandas as pd
import pytest
import pyvista as pv
from strataflow.checkpoints import Checkpoint
from strataflow.config import load_config, parse_config
from strataflow.errors import InputError
from strataflow.examples import start_project
from strataflow.structure.inputs.drillholes import read_holes
from strataflow.structure.inputs.settings import DrillholeSettings
from strataflow.structure.inputs.site import Site
from strataflow.structure.meshing import build_mesh
from strataflow.structure.observations import XYZ, Observations
from strataflow.structure.products.sampling import Sampler
from strataflow.structure.properties import example
from strataflow.structure.properties.layering import layered_mesh, stratigraphic_height
from strataflow.structure.properties.links import broken_links
from strataflow.structure.properties.model import compare_with_nearest, fit_reach, model_property, withheld_rows
from strataflow.structure.properties.samples import read_samples
from strataflow.structure.properties.settings import PropertyNetwork, PropertySource
from strataflow.structure.properties.synthetic import burrowing, logged_holes
from strataflow.structure.settings import MeshSettings
from strataflow.structure.shapes import SHAPES
from strataflow.structure.stratigraphy import Stratigraphy
from strataflow.structure.synthetic import stratigraphy_of, write_case


def as_samples(table):
    return table.assign(value=pd.Categorical(table.value), hole=table.hole.astype(str), weight=1.0, source="a row")


def true_model(shape):
    observations = Observations(stratigraphy_of(shape), shape.bounds)
    mesh = build_mesh(observations, MeshSettings(tetrahedra=10_000))
    mesh.values.update(levels=shape.levels(mesh.points), fields=shape.levels(mesh.points)[:, :1])
    return mesh, observations


@pytest.fixture
def holes(tmp_path):
    (tmp_path / "collars.csv").write_text("hole,x,y,z\nA,10,20,100\nB,50,20,100\n")
    (tmp_path / "surveys.csv").write_text("hole,depth,azimuth,dip\nA,0,0,90\nB,0,90,30\n")
    return DrillholeSettings(collars=tmp_path / "collars.csv", surveys=tmp_path / "surveys.csv")


def intervals(holes, rows):
    path = holes.collars.with_name("facies.csv")
    path.write_text(f"hole,from,to,value\n{rows}")
    return read_samples(PropertySource(intervals=path), None, holes, Site(), spacing=2)


def test_intervals_become_samples_along_their_holes_that_weigh_their_length(holes):
    samples = intervals(holes, "A,0,3,F10\nB,9,11,F2\n")
    expected = [[10, 20, 97.75, 1.5], [10, 20, 99.25, 1.5], [50 + 10 * np.sqrt(0.75), 20, 95, 2]]
    assert samples[[*XYZ, "weight"]].to_numpy() == pytest.approx(np.array(expected))
    assert list(samples.value.cat.categories) == ["F2", "F10"]


def test_a_class_is_one_class_however_it_is_typed(holes):
    samples = intervals(holes, "A,0,1,Fine sand\na,1,2,fine_sand\nB,0,1,Mud\n")
    assert samples.value.value_counts().to_dict() == {"Fine sand": 2, "Mud": 1}


def test_a_log_keeps_its_order_of_classes(holes, tmp_path):
    log = {"hole": ["A", "A"], "top": [0, 1], "base": [1, 2], "class": ["weak", "intense"]}
    pd.DataFrame(log | {"p_weak": 0.5, "p_intense": 0.5}).to_parquet(tmp_path / "log.parquet")
    samples = read_samples(PropertySource(log="cores"), tmp_path / "log.parquet", holes, Site(), spacing=2)
    assert list(samples.value.cat.categories) == ["weak", "intense"]
    assert dict(zip(samples.z, samples.value, strict=True)) == {99.5: "weak", 98.5: "intense"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,0,3,x\nC,0,1,y\n", "row 3: no collar for hole C"),
        ("A,0,3,x\nA,2,4,y\n", "row 3: overlaps"),
        ("A,0,3,x\nA,5,4,y\n", "row 3: depths must rise"),
        ("A,0,3,x\n", "2 to 30 classes, not 1"),
        ("A,0,3,\n", "2 to 30 classes, not 0"),
    ],
)
def test_mistakes_in_intervals_are_named(holes, rows, message):
    with pytest.raises(InputError, match=message):
        intervals(holes, rows)


def test_a_property_needs_its_log_and_its_holes():
    first, second = broken_links(parse_config({"models": {"m": {"properties": {"bi": {"log": "cores"}}}}}))
    assert "needs `drillholes`" in first
    assert "no log 'cores'" in second


def test_height_rises_through_each_series_and_then_into_the_younger_one():
    order = Stratigraphy.of("ABC", unconformities="A")
    fields = np.array([[-1, -4], [-2, 9], [1, 50], [3, -50]], float)
    assert stratigraphic_height({"fields": fields, "levels": fields}, order) == pytest.approx([0.25, 0.5, 0.75, 1])


def test_interpolation_is_exact_for_a_plane_and_empty_outside():
    mesh, _ = true_model(SHAPES["fold"](np.random.default_rng(0)))
    points = np.array([[13.0, 150, 7], [300, 0, 0], [200, 0, 120]])
    assert Sampler(mesh).matrix(points) @ (mesh.points @ [1, 2, 3] + 1) == pytest.approx([335, 0, 561])


def test_whole_holes_are_withheld_even_where_points_name_none():
    samples = pd.DataFrame({"x": np.arange(8).repeat(5), "y": 0, "hole": ""})
    assert sorted(samples.x[withheld_rows(samples, 0.25, 0)].value_counts()) == [5, 5]
    assert not withheld_rows(samples[:5], 0.25, 0).any()


def test_reach_softens_overconfidence_to_how_often_it_is_right():
    kept = as_samples(pd.DataFrame({"x": [0.0], "y": 0, "z": 0, "hole": 0, "value": 0}))
    withheld = as_samples(pd.DataFrame({"x": 10.0, "y": 0, "z": 0, "hole": 1, "value": [0, 0, 0, 1]}))
    # Odds of 9 to 1 should be 3 to 1, which halves the logits.
    assert fit_reach(kept, withheld, np.tile([0.9, 0.1], (4, 1))) == pytest.approx(10)


@pytest.mark.parametrize("name", ["fold", "dome"])
def test_the_network_beats_the_nearest_sample_on_holes_that_it_never_saw(name):
    rng = np.random.default_rng(7)
    shape = SHAPES[name](rng)
    logged = logged_holes(shape, burrowing(shape, rng), 28, rng, wrong=0.05)
    samples, seen = as_samples(logged), logged.hole < 8
    mesh = layered_mesh(*true_model(shape), 20_000)
    probabilities, _ = model_property(mesh, samples[seen], PropertyNetwork(epochs=100), 0, 0)
    found = Sampler(mesh).matrix(samples[~seen][XYZ].to_numpy()) @ probabilities
    figures = compare_with_nearest(samples[seen], samples[~seen], found)
    assert figures["accuracy"] > figures["nearest_neighbour_accuracy"] + 0.05


def test_both_fits_go_on_from_their_own_checkpoints_to_the_same_result(tmp_path, caplog):
    rng = np.random.default_rng(3)
    shape = SHAPES["fold"](rng)
    samples = as_samples(logged_holes(shape, burrowing(shape, rng), 6, rng))
    job = layered_mesh(*true_model(shape), 3000), samples, PropertyNetwork(epochs=6), 0.3, 0
    checkpoints = [Checkpoint(tmp_path / name, "job", seconds=0) for name in ("whole", "trial")]
    first, again = (model_property(*job, checkpoints) for _ in range(2))
    assert caplog.text.count("Resuming training after epoch 6") == 2
    assert np.array_equal(first[0], again[0])
    assert first[1] == again[1]


def test_the_field_example_links_photos_to_collars(tmp_path, monkeypatch):
    monkeypatch.setattr(example, "COLLARS", example.COLLARS[:1])
    start_project(tmp_path, "field")
    monkeypatch.chdir(tmp_path)
    config = load_config()
    assert not broken_links(config)
    assert set(pd.read_csv("data/photos.csv").well) == set(read_holes(config.models["field"].drillholes))


def test_a_run_of_the_papers_recipe_gives_surfaces_and_a_property(project):
    model = write_case(project.folder, "fold")
    shape, rng = SHAPES["fold"](np.random.default_rng(0)), np.random.default_rng(1)
    points = logged_holes(shape, lambda at: np.where(shape.levels(at)[:, 2] > 0, 1, -1), 6, rng)
    points.replace({"value": {0: "mud", 2: "<sand>"}}).to_csv(project.folder / "data/facies.csv", index=False)
    facies = {"points": "data/facies.csv", "tetrahedra": 8000, "gnn": {"epochs": 40}}
    small = {"mesh": {"tetrahedra": 10_000}, "gnn": {"width": 32, "epochs": 120}, "properties": {"facies": facies}}
    project.configure(models={"m": model | small | {"recipe": "paper"}})
    project.run("--cores", "1")

    volume = pv.read(project.results / "models/m/properties/facies.vtu")
    named = np.array(volume.field_data["classes"])[volume["class"]]
    assert ((named == "<sand>") == (shape.levels(np.asarray(volume.points))[:, 2] > 0)).mean() > 0.93
    assert np.asarray(volume["probabilities"]).sum(axis=1) == pytest.approx(1, abs=1e-5)
    surface = pv.read(project.results / "models/m/surfaces/Limestone.vtu")
    assert np.abs(shape.levels(np.asarray(surface.points))[:, 2]).mean() < 4
    metrics = json.loads((project.results / "metrics.json").read_bytes())["models"]["m"]
    assert set(metrics["losses"]) == {"contacts", "normals", "units"}
    assert len(metrics["property facies"]["withheld"]["holes"]) == 2
