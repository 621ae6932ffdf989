"""Real DVC with a local remote, on a classifier whose labels lie outside data/."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import strataflow


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_experiments_are_versioned_and_a_clone_uses_them_without_training(
    project, new_project, shell, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    monkeypatch.setenv("DVC_GLOBAL_CONFIG_DIR", str(tmp_path))
    (tmp_path / "config").write_text("[core]\nanalytics = false\ncheck_update = false\n")
    folder, clone = project.folder, new_project()
    project.command("init", ".")
    tiles = pd.read_csv(folder / "data/tiles.csv").drop_duplicates(["well", "label"]).query("label != 'BI 1-2'")
    tiles = tiles.assign(path="data/" + tiles.path)
    tiles.to_csv(folder / "labels.csv", index=False)
    project.configure(classifiers={"c": {"tiles": "labels.csv", "seed": 0}})
    shell(folder, "git", "init")
    shell(folder, "dvc", "init")
    shell(folder, "dvc", "remote", "add", "--default", "store", tmp_path / "store")
    shell(folder, "dvc", "add", "data")
    shell(folder, "dvc", "repro")
    shell(folder, "git", "add", ".")
    shell(folder, "git", "commit", "-m", "first")
    shell(folder, "dvc", "push")
    first = contents(project.results)

    shell(folder, "dvc", "exp", "run", "--name", "other", "-S", "config/config.yaml:classifiers.c.seed=5")
    key = "provenance.classifiers/c.settings.train_classifier/c/5.seed"
    assert json.loads(shell(folder, "dvc", "metrics", "diff", "--json"))["results/metrics.json"][key]["new"] == 5
    (tmp_path / "table.csv").write_text(shell(folder, "dvc", "exp", "show", "--csv"))
    assert pd.read_csv(tmp_path / "table.csv", index_col="Experiment").loc["other", key] == 5
    plots = json.loads(shell(folder, "dvc", "plots", "diff", "--json"))["data"]
    assert set(plots["results/plots/calls/c.json"][0]["revisions"]) == {"HEAD", "workspace"}

    shell(tmp_path, "git", "clone", folder, clone.folder)
    shell(clone.folder, "dvc", "pull")
    assert contents(clone.results) == first
    assert "Stage 'workflow' didn't change" in shell(clone.folder, "dvc", "repro")
    assert not (clone.folder / "work/classifiers").exists()

    # No dependency in dvc.yaml names this file.
    tiles[:-1].to_csv(clone.folder / "labels.csv", index=False)
    shell(clone.folder, "dvc", "repro", "fingerprint")
    assert "workflow" in json.loads(shell(clone.folder, "dvc", "status", "--json"))

    trained = shutil.copy(clone.results / "classifiers/c/classifier.safetensors", clone.folder / "trained.safetensors")
    clone.configure(classifiers={"kept": {"file": "trained.safetensors"}})
    assert "train_classifier" not in clone.run()
    assert (clone.results / "classifiers/kept/classifier.safetensors").read_bytes() == trained.read_bytes()

    published = pd.read_csv(project.results / "classifiers/c/predictions.csv")[:3]
    calls = strataflow.classify_tiles(trained, [clone.folder / path for path in published.path])
    assert list(calls.predicted) == list(published.predicted)
    np.testing.assert_allclose(calls["p_BI 0"], published["p_BI 0"], atol=1e-3)
