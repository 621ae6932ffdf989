import pandas as pd
import pytest
from strataflow.config import parse_config
from strataflow.errors import InputError
from strataflow.structure.inputs.reading import read_observations

# Flat beds: the base of A at z = 60, and of B at z = 40.
PICKS = [(x, y, z, unit) for x in (10, 50, 90) for y in (10, 90) for z, unit in ((60, "A"), (40, "B"))]


@pytest.fixture
def picks():
    return pd.DataFrame(PICKS, columns=["x", "y", "z", "unit"])


@pytest.fixture
def read(tmp_path, monkeypatch, picks):
    """Read a model of the flat beds with these keys changed. A frame, or text of several lines, becomes KEY.csv."""
    monkeypatch.chdir(tmp_path)

    def on_disk(key, value):
        if key == "drillholes":
            return {name: on_disk(name, part) for name, part in value.items()}
        if isinstance(value, pd.DataFrame):
            value = value.to_csv(index=False)
        if isinstance(value, str) and "\n" in value:
            (tmp_path / f"{key}.csv").write_text(value, encoding="utf-8")
            return f"{key}.csv"
        return value

    def read(**keys):
        model = {"contacts": picks, "stratigraphy": ["A", "B", "C"], "contacts_mark": "base"} | keys
        config = parse_config({"models": {"m": {key: on_disk(key, value) for key, value in model.items()}}})
        return read_observations(config.models["m"])

    return read


@pytest.fixture
def refusal(read):
    def refusal(**keys):
        with pytest.raises(InputError) as error:
            read(**keys)
        return str(error.value)

    return refusal
