import numpy as np
import pandas as pd
import pytest
import pyvista as pv
from strataflow.config import parse_config
from strataflow.errors import InputError
from strataflow.paper.ayranci import confusion_table, experiment_table
from strataflow.paper.hillier import CONTACT_LOSS, DISTANCE, PUBLISHED, ROUGHNESS, findings, roughness
from strataflow.paper.runs import STAND_INS, paper_classifiers, paper_models, run_name
from strataflow.paper.stand_ins import true_shape, write_stand_in
from strataflow.paper.tables import side_by_side, write_table
from strataflow.structure.inputs.reading import read_observations
from strataflow.structure.observations import XYZ


@pytest.mark.parametrize("case", ["fold", "purcell"])
def test_a_stand_in_has_the_papers_counts_and_lies_on_its_true_surfaces(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_stand_in(STAND_INS / case, case)
    observed = read_observations(paper_models(parse_config({}))[run_name(case, "paper")])
    counts = {"Contacts": len(observed.contacts), "Dips": len(observed.planes), "Unit points": len(observed.units)}
    assert counts == {name: PUBLISHED[case].get(name, 0) for name in counts}
    levels = true_shape(case).levels(observed.contacts[XYZ].to_numpy())
    assert levels[np.arange(len(levels)), observed.contacts.contact] == pytest.approx(0, abs=1e-3)
    assert observed.contacts.contact.nunique() == levels.shape[1]


def test_a_users_data_replace_the_stand_ins_but_not_the_papers_settings():
    mine = {"contacts": "mine.csv", "contacts_mark": "top", "gnn": {"epochs": 3}}
    config = parse_config({"models": {"mine": mine}, "paper": {"purcell": "mine", "tiles": "bi.csv"}})
    model = paper_models(config)[run_name("purcell", "paper")]
    assert (model.contacts.name, model.gnn.epochs, model.gnn.convolution) == ("mine.csv", 150, "mixture")
    assert {(each.tiles[0].path.name, each.demonstration) for each in paper_classifiers(config).values()} == {
        ("bi.csv", False)
    }
    with pytest.raises(InputError, match="no model 'mien'"):
        paper_models(parse_config({"paper": {"purcell": "mien"}}))


def test_every_form_of_a_table_holds_its_values_as_text_and_names_its_data(tmp_path):
    table = side_by_side({"Published": {"Cells": 239784}, "Ours": {"Cells": 12, "Right (%) & a_b": 0.123456}})
    write_table(table, tmp_path / "table", "A title.", "Synthetic.")
    read = pd.read_csv(tmp_path / "table.csv")
    assert (list(read.Ours), set(read.Data)) == ([12, 0.123456], {"Synthetic."})
    assert "239,784" in (markdown := (tmp_path / "table.md").read_text())
    assert r"Right (\%) \& a\_b & n/a & 0.1235" in (latex := (tmp_path / "table.tex").read_text())
    assert "Synthetic." in markdown
    assert "Synthetic." in latex


def test_roughness_is_nil_on_a_plane_and_grows_with_noise():
    plane = pv.Plane().triangulate()
    assert roughness({"a": plane}) == pytest.approx(0, abs=1e-6)
    plane.points[:, 2] = np.random.default_rng(0).normal(0, 0.02, plane.n_points)
    assert roughness({"a": plane}) > 5


def test_findings_follow_the_runs():
    runs = pd.DataFrame(
        {"Panel": list("bcdefghi"), DISTANCE: [2, 2, None, 2, 1, 1, 1, 1], ROUGHNESS: 1, CONTACT_LOSS: 1}
    )
    assert list(findings(runs).Reproduced) == ["yes", "no", "yes", *["no"] * 5]


def test_ayrancis_totals_are_the_published_ones_and_ours_stand_beside_them():
    classes = {name: {"train": 6, "validation": 2, "test": 2, "right": 1.5} for name in ("BI 0", "BI 1-2", "BI 3-6")}
    confusion = [[1.5, 0.5, 0], [0, 1.5, 0.5], [0.5, 0, 1.5]]
    ours = {"paper": {"classes": classes, "accuracy": {"min": 0.5, "mean": 0.75, "max": 1}, "confusion": confusion}}
    published, paper = experiment_table("three_class", ours).query("Class == 'Total'").to_numpy()[:, 2:].tolist()
    assert published == [1303, 1041, 262, 233, 29, 88.9, 85.1, 86.8, 88.9]
    assert paper == [30, 24, 6, 4.5, 1.5, 75, 50, 75, 100]
    assert experiment_table("two_class", {}).iloc[-1, 2:8].tolist() == [1303, 1041, 262, 256, 6, 97.7]
    assert confusion_table(ours).iloc[3:, 2:].to_numpy().tolist() == confusion


def test_the_paper_target_plans_ten_seeds_of_each_classifier_and_the_default_target_none(project):
    project.configure()
    planned = project.run("paper", "--dry-run")
    assert planned.count("rule train_classifier:") == 40
    assert planned.count("rule train_variant:") == 8
    assert "paper@" not in project.run("--dry-run")
