import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from strataflow.cores.bank import open_bank
from strataflow.cores.classifier import load_classifier
from strataflow.cores.images import open_image
from strataflow.cores.settings import FineTuning
from strataflow.cores.synthetic import core_strip
from strataflow.cores.synthetic_tiles import write_labelled_tiles
from strataflow.cores.tiles import cut_tile
from strataflow.cores.training import train_classifier
from strataflow.errors import InputError

CLASSIFIERS = {
    "quick one": {"tiles": "data/tiles.csv", "classes": "three_class", "tile_cm": 5, "demonstration": True},
    "paper": {
        "tiles": "data/few.csv",
        "recipe": "paper",
        "classes": "two_class",
        "fine_tuning": {"epochs": 4, "dense_width": 32},
    },
}


@pytest.fixture(scope="module")
def trained(new_project):
    project = new_project()
    write_labelled_tiles(project.folder / "data", wells=4, per_class=2)
    tiles = pd.read_csv(project.folder / "data/tiles.csv")
    tiles.query("label != 'BI 1-2'").drop_duplicates(["well", "label"]).to_csv(project.folder / "data/few.csv")
    project.configure(classifiers=CLASSIFIERS)
    project.run()
    return project


@pytest.fixture(scope="module")
def classifier(trained):
    return load_classifier(trained.results / "classifiers/quick one/classifier.safetensors")


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_an_unseen_well_is_classified_and_the_file_gives_the_same_calls(trained, name):
    folder = trained.results / "classifiers" / name
    calls = pd.read_csv(folder / "predictions.csv")
    tested = calls[calls.split == "test"]
    accuracy = (tested.label == tested.predicted).mean()
    assert accuracy > 0.8 and calls.groupby("well").split.nunique().max() == 1
    metrics = json.loads((trained.results / "metrics.json").read_text())["classifiers"][name]
    assert metrics["accuracy"]["mean"] == pytest.approx(accuracy)
    assert metrics["demonstration"] == (name != "paper")
    assert all(np.ptp(Image.open(folder / picture)) for picture in ("confusion.png", "mistakes.png"))

    tile = cut_tile(open_image(trained.folder / "data" / tested.path.iloc[0]))
    again = load_classifier(folder / "classifier.safetensors").predict(tile[None])
    assert np.allclose(again.probabilities[0], tested.filter(like="p_BI").iloc[0], atol=2e-3)


def test_a_label_card_is_unfamiliar_and_the_heat_lies_on_the_burrows(classifier):
    card = Image.new("RGB", (224, 224), "white")
    ImageDraw.Draw(card).text((20, 70), "BOX 7", "black", font_size=60)
    rng = np.random.default_rng(5)
    half = core_strip(rng, 224, 224, np.repeat([0, 0.9], [80, 144]))
    calls = classifier.predict(np.stack([np.asarray(card), core_strip(rng, 224, 224, 0.6), half]))
    assert calls.unfamiliar[:2].tolist() == [True, False]
    assert calls.probabilities[2].argmax() > 0
    assert calls.heat[2, 3:].mean() > calls.heat[2, :2].mean() + 0.2


@pytest.mark.parametrize(("name", "backbone"), [("quick one", "dinov2"), ("paper", "vgg16")])
def test_the_same_seed_gives_the_same_classifier_whatever_the_test_tiles_are(trained, name, backbone):
    work = trained.folder / "work"
    tiles = pd.read_parquet(work / f"classifiers/{name}/split.parquet")
    features = {key: np.array(rows) for key, rows in open_bank(work / f"classifiers/{name}/features").items()}
    first = load_classifier(work / f"classifiers/{name}/classifier.safetensors")
    tested = np.flatnonzero(tiles.split == "test")
    tiles.loc[tested, "label"] = "BI 0"
    for rows in features.values():
        rows[tested] = np.nan
    head = FineTuning(**CLASSIFIERS[name]["fine_tuning"]) if name == "paper" else "auto"
    same = {"classes": first.classes, "tile_cm": 5, "demonstration": False, "seed": 0}
    second, _ = train_classifier(
        tiles, features, work / f"weights/{name}.safetensors", backbone=backbone, head=head, **same
    )
    assert second.temperature == pytest.approx(first.temperature, rel=1e-3)
    assert all(np.allclose(second.arrays[key], array, atol=1e-3) for key, array in first.arrays.items())


def test_another_project_uses_the_file_with_local_weights(trained, classifier, project, monkeypatch):
    weights = trained.folder / "work/weights/quick one.safetensors"
    project.configure(classifiers={"theirs": {"file": "theirs.safetensors", "weights": str(weights)}})
    shutil.copy(trained.results / "classifiers/quick one/classifier.safetensors", project.folder / "theirs.safetensors")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(project.folder / "empty"))
    project.run()
    theirs = load_classifier(project.results / "classifiers/theirs/classifier.safetensors")
    assert (theirs.classes, theirs.tile_cm, theirs.demonstration) == (["BI 0", "BI 1-2", "BI 3-6"], 5, True)

    replace(classifier, backbone_digest="other").save(project.folder / "other.safetensors")
    with pytest.raises(InputError, match="trained on other weights"):
        load_classifier(project.folder / "other.safetensors", weights)
    with pytest.raises(InputError, match="other weights"):
        load_classifier(project.folder / "other.safetensors")  # nor do the hub's pass unchecked


def test_a_new_learning_rate_only_retrains_and_a_damaged_tile_is_named_first(trained):
    slower = CLASSIFIERS["paper"] | {"fine_tuning": {"learning_rate": 1e-5}, "repeats": 2}
    trained.configure(classifiers=CLASSIFIERS | {"paper": slower})
    planned = trained.run("--dry-run")
    assert planned.count("rule train_classifier") == 2
    assert "cut_tiles" not in planned and "describe_tiles" not in planned

    trained.configure(classifiers=CLASSIFIERS)
    tile = trained.folder / "data/tiles/synthetic_01.jpg"
    whole = tile.read_bytes()
    tile.write_bytes(whole[:2000])
    printed = trained.run(fails=True)
    tile.write_bytes(whole)
    assert "synthetic_01.jpg: damaged image" in printed and "train_classifier" not in printed
