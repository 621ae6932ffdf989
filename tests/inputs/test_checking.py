import numpy as np
from PIL import Image
from strataflow.cores.logs.synthetic_boxes import example_disturbance, write_well_photos

FLAT = {"stratigraphy": ["A", "B", "C"], "contacts_mark": "base", "mesh": {"tetrahedra": 500}}


def test_check_lists_the_problems_of_every_section_at_once(project, picks):
    project.configure(
        models={"good": FLAT | {"contacts": "good.csv"}, "bad": FLAT | {"contacts": "bad.csv", "units": "lost.csv"}},
        classifiers={"bi": {"tiles": "tiles.csv"}},
        logs={"well": {"photos": "photos.csv", "layout": "left_to_right"}},
    )
    folder = project.folder
    picks.to_csv(folder / "good.csv", index=False)
    (folder / "bad.csv").write_text(picks.to_csv(index=False) + "1,2,3,D\n")
    Image.fromarray(np.random.default_rng(0).integers(255, size=(64, 64, 3), dtype=np.uint8)).save(folder / "cut.jpg")
    (folder / "cut.jpg").write_bytes((folder / "cut.jpg").read_bytes()[:1500])
    (folder / "tiles.csv").write_text("path,label\ncut.jpg,sand\n")
    (folder / "photos.csv").write_text("path,well,top,base\ncut.jpg,W,1,2\n")
    lines = project.command("check", fails=True).splitlines()
    assert [": ".join(line.split(": ")[:2]) for line in lines] == [
        "models.bad: lost.csv",
        "models.bad: bad.csv, row 14",
        "classifiers.bi: cut.jpg",
        "logs.well: cut.jpg",
    ]
    assert not (folder / "work").exists()


def test_a_mistake_in_the_config_does_not_hide_those_in_other_models_files(project):
    project.configure(models={"a": FLAT | {"contact": "a.csv", "unit": "u.csv"}, "b": FLAT | {"contacts": "b.csv"}})
    keys, file = project.command("check", fails=True).splitlines()
    assert "Did you mean 'contacts'?" in keys and "Did you mean 'units'?" in keys
    assert file == "models.b: b.csv: No such file or directory"


def test_check_finds_a_box_whose_depths_cannot_fit(project):
    project.configure(logs={"core": {"photos": "photos.csv", "layout": "right_to_left"}})
    photos = write_well_photos(project.folder, "W", 10, 15, example_disturbance, pixels_per_cm=8)
    photos.assign(base=photos.base + 100 * photos.index).to_csv(project.folder / "photos.csv", index=False)
    (line,) = project.command("check", fails=True).splitlines()
    assert line.startswith("logs.core: photos.csv, row 3: the depths do not fit the photo")


def test_training_waits_for_other_models_input(project, picks):
    project.configure(models={name: FLAT | {"contacts": f"{name}.csv"} for name in "ab"})
    picks.to_csv(project.folder / "a.csv", index=False)
    picks.assign(unit="D").to_csv(project.folder / "b.csv", index=False)
    assert "'D' is not in the stratigraphy" in project.run("surfaces", "--keep-going", fails=True)
    assert (project.folder / "work/models/a/graph.safetensors").exists()
    assert not (project.folder / "work/models/a/model.safetensors").exists()


def test_training_waits_for_all_input_that_the_target_needs(project, picks):
    project.configure(models={"a": FLAT | {"contacts": "a.csv"}}, classifiers={"bi": {"tiles": "tiles.csv"}})
    picks.to_csv(project.folder / "a.csv", index=False)
    (project.folder / "cut.jpg").write_bytes(b"")
    (project.folder / "tiles.csv").write_text("path,label\ncut.jpg,sand\n")
    progress = project.run("--keep-going", "--cores", "4", fails=True)
    assert "cut.jpg" in progress and "] graph a" in progress and "] train a" not in progress
    assert "] train a" in project.run("surfaces")
