import pytest
from strataflow.config import load_config, parse_config
from strataflow.errors import InputError


def load(text, folder, monkeypatch):
    (folder / "config").mkdir()
    (folder / "config/config.yaml").write_text(text)
    monkeypatch.chdir(folder)
    return load_config()


def test_a_mistyped_key_is_one_line(project, model):
    project.configure(models={"a": model | {"mesh": {"tetrahedrons": 3000}}})
    message = "config/config.yaml: models.a.mesh: unknown key 'tetrahedrons'. Did you mean 'tetrahedra'?\n"
    assert project.run(fails=True) == message


def test_names_stay_as_typed(tmp_path, monkeypatch):
    config = load("models: {a: {stratigraphy: [007, 1.10, No]}}", tmp_path, monkeypatch)
    assert config.models["a"].stratigraphy == ["007", "1.10", "No"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("models: {a: {}, a: {}}", "'a' is given twice"),
        ("models: {pit: {}, Pit: {}}", "models: 'pit' and 'Pit' differ only in case"),
        ("models: {a: {stratigraphy: [Qa, QA]}}", "models.a.stratigraphy: 'Qa' and 'QA' differ only in case"),
        ("models: {../a: {}}", "a name becomes a folder"),
        ("- a", "expected sections"),
    ],
)
def test_mistakes_are_refused(text, message, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=message):
        load(text, tmp_path, monkeypatch)


def test_a_users_key_wins_over_the_recipe_and_leaves_the_rest_of_it():
    model = parse_config({"models": {"a": {"recipe": "paper", "mesh": {"tetrahedra": 900}}}}).models["a"]
    assert (model.method, model.mesh.tetrahedra, model.mesh.refine_at_dips) == ("gnn", 900, False)
