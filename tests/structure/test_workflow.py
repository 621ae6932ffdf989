import json

import meshio
import numpy as np
import pandas as pd
import pytest
import pyvista as pv
from strataflow.benchmarks.settings import BenchmarkSettings
from strataflow.benchmarks.side_by_side import compare_tools
from strataflow.structure.synthetic import write_case, write_config

SHIFT = np.array([612_000.125, 7_431_000.125, -300])


def test_a_faulted_model_in_utm_coordinates_with_cross_validation(project):
    model = write_case(project.folder, "faulted")
    for path in (project.folder / "data").iterdir():
        table = pd.read_csv(path)
        table[["x", "y", "z"]] += SHIFT
        table.to_csv(path, index=False)
    model["bounds"] = (model["bounds"] + SHIFT).tolist()
    project.configure(models={"pit": model | {"mesh": {"tetrahedra": 8000}, "kernels": {"members": 1}, "folds": 2}})
    printed = project.run("cross_validate", "--cores", "1")

    results = project.results / "models/pit"
    contacts = (
        pd.read_csv(project.folder / "data/contacts.csv").query("unit == 'Limestone'")[["x", "y", "z"]].to_numpy()
    )
    surface = pv.read(results / "surfaces/Limestone.vtu")
    assert surface.points.dtype == np.float64
    assert surface.find_closest_cell(contacts, return_closest_point=True)[1] == pytest.approx(contacts, abs=0.02, rel=0)
    volume = pv.read(results / "model.vtu")
    assert np.array_equal(volume.points, meshio.read(results / "model.vtu").points)
    assert (volume["unit"][volume.points[:, 2] == -180] == 0).all()
    assert volume["probability Basement"][volume.points[:, 2] == -300].min() > 0.9
    assert pd.read_csv(results / "surfaces/faults/throws.csv").throw.median() == pytest.approx(12, abs=0.3)
    units = json.loads((project.results / "metrics.json").read_text())["models"]["pit"]["units"]
    assert sum(unit["volume_m3"] for unit in units.values()) == pytest.approx(200 * 200 * 120)
    validated = pd.read_csv(results / "cross_validation.csv")
    assert validated.source.nunique() == len(validated) == 67
    assert 0 < validated.distance_m.mean() < 3
    assert f"{validated.distance_m.mean():.3g} m" in printed


def test_the_benchmark_scores_a_peer_on_a_folder_of_cases(tmp_path):
    """A thin plate reproduces a plane, so its error is known."""
    (tmp_path / "ramp/data").mkdir(parents=True)
    x, y = np.random.default_rng(0).uniform(10, 190, (2, 30))
    plane = pd.DataFrame({"x": x, "y": y, "z": 50.0, "unit": "Shale"})
    plane.to_csv(tmp_path / "ramp/data/contacts.csv", index=False)
    plane.assign(z=52.0).to_csv(tmp_path / "ramp/holdout.csv", index=False)
    model = {"contacts": "data/contacts.csv", "stratigraphy": ["Shale", "Basement"], "contacts_mark": "base"}
    write_config(tmp_path / "ramp", {"ramp": model | {"bounds": [[0, 0, 0], [200, 200, 120]]}})
    (row,) = compare_tools(BenchmarkSettings(cases=[], folders=[tmp_path], tools=["spline"]))
    assert row["error_m"] == pytest.approx(2)
