"""Real runs in one copy of the checkout, with one kind of change after another."""

import hashlib
import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image
from strataflow.arrays import load_arrays
from strataflow.cores.tiles import open_pixels
from strataflow.structure.mesh import Mesh

MESH = "work/models/a/mesh.safetensors"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_model_is_never_stale_and_never_made_twice(project, model, copy_checkout, rules_in, shell, monkeypatch):
    folder = copy_checkout(project.folder)
    library, contacts = folder / "workflow/strataflow", folder / "data/contacts.csv"
    monkeypatch.setenv("PYTHONPATH", str(library.parent))

    def git(*arguments):
        shell(folder, "git", *arguments)

    def configure(rate=0.01, **changes):
        gnn = {"epochs": 3, "width": 8, "learning_rate": rate}
        project.configure(models={"a": model | {"method": "gnn", "gnn": gnn, "seed": 7} | changes})

    def remeshed():
        project.run(MESH)
        return Mesh.load(folder / MESH).points

    configure()
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    shell(folder, Path(sys.executable).with_name("python"), "-m", "snakemake", "--cores", "1")
    first, network = Mesh.load(folder / MESH).points, folder / "work/models/a/network.safetensors"
    assert (project.results / "report.html").exists()
    assert project.run() == "[1/1] all\n"

    # A new learning rate retrains, and does not remesh.
    configure(rate=0.02)
    assert rules_in(project.run("surfaces")) == {"train", "contour", "surfaces"}
    assert load_arrays(network)[1]["settings"]["learning_rate"] == 0.02
    assert not (project.results / "metrics.json").exists()

    # A change to the plots redraws, and does not retrain. The record is still that of the job that trained.
    with (library / "structure/products/drawing.py").open("a") as file:
        file.write("\nUNUSED = 1\n")
    assert rules_in(project.run()) == {"review", "metrics", "plots", "report", "all"}
    text = (project.results / "metrics.json").read_text()
    record = json.loads(text)["provenance"]["models/a"]
    assert record["settings"]["train/a"]["gnn"]["learning_rate"] == 0.02
    assert record["seeds"] == [7]
    assert record["packages"]["torch"] == torch.__version__
    assert hashlib.sha256(contacts.read_bytes()).hexdigest().startswith(record["inputs"]["data/contacts.csv"])
    assert str(folder) not in text
    assert len(pd.read_json(project.results / "plots/losses/a.json")) == 3

    # Edited library code.
    edit(library / "structure/meshing.py", "TETRAHEDRA_PER_CELL = 12", "TETRAHEDRA_PER_CELL = 3")
    assert len(remeshed()) > len(first) + 500

    # An input replaced by an older file of the same size.
    older = folder / "older.csv"
    shutil.copy(contacts, older)
    edit(older, "78.8126,", "79.8126,")
    os.utime(older, (1e9, 1e9))
    older.replace(contacts)
    assert 79.8126 in remeshed()[:, 0]

    # An old commit checked out.
    git("commit", "-am", "second")
    git("checkout", "HEAD~")
    assert np.array_equal(remeshed(), first)

    # A changed setting, even once Snakemake has forgotten the old one.
    shutil.rmtree(folder / ".snakemake")
    configure(mesh={"tetrahedra": 8000})
    assert len(remeshed()) > len(first) + 500

    # A model removed from the config leaves the results, but a user's own file stays.
    notes = project.results / "models/a/notes.txt"
    notes.write_text("mine")
    project.configure()
    project.run()
    assert list(notes.parent.iterdir()) == [notes]
    assert "models" not in json.loads((project.results / "metrics.json").read_text())


def test_one_models_new_data_neither_hides_nor_forces_the_training_of_others(project, model, copy_checkout):
    folder = copy_checkout(project.folder)
    shutil.copy(folder / "data/contacts.csv", folder / "own.csv")
    models = {"edited": model | {"contacts": "own.csv"}, "retuned": model, "same": model}
    project.configure(models=models)
    project.run("surfaces")
    edit(folder / "own.csv", "78.8126,", "79.8126,")
    project.configure(models=models | {"retuned": model | {"kernels": model["kernels"] | {"steps": 3}}})
    assert set(re.findall(r"\] train (\w+)", project.run("surfaces"))) == {"edited", "retuned"}


def test_a_file_edited_inside_a_folder(project):
    for label, grey in (("dark", 40), ("pale", 200)):
        (project.folder / "data/tiles" / label).mkdir(parents=True)
        Image.new("L", (64, 64), grey).save(project.folder / "data/tiles" / label / "one.png")
    project.configure(classifiers={"c": {"tiles": "data/tiles"}})
    pixels = "work/classifiers/c/tiles.rgb"
    project.run(pixels)
    Image.new("L", (64, 64), 90).save(project.folder / "data/tiles/dark/one.png")
    project.run(pixels)
    assert set(np.unique(open_pixels(project.folder / pixels))) == {90, 200}
