"""Digests, file names, stored arrays and the record of how a file was made."""

import hashlib
import os
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from safetensors.numpy import load_file
from strataflow.arrays import FORMAT, load_arrays, save_arrays
from strataflow.digests import SourceDigests
from strataflow.errors import InputError
from strataflow.files import file_name, write_json
from strataflow.provenance import lineage, recorded, summary


def test_an_edit_shows_even_with_the_same_size_and_time(tmp_path):
    file, store = tmp_path / "table.csv", tmp_path / "digests.json"
    for content in (b"old", b"new"):
        (tmp_path / "copy").write_bytes(content)
        (tmp_path / "copy").replace(file)
        os.utime(file, (1e9, 1e9))
        assert SourceDigests(store).of([file]) == [hashlib.sha256(content).hexdigest()[:20]]


def test_a_folders_digest_covers_names_but_not_clutter(tmp_path):
    folder, digests = tmp_path / "photos", SourceDigests(tmp_path / "digests.json")
    folder.mkdir()
    (folder / "a.jpg").write_text("a")
    before = digests.of([folder])
    (folder / "Thumbs.db").write_text("b")
    assert digests.of([folder]) == before
    (folder / "a.jpg").rename(folder / "b.jpg")
    assert digests.of([folder]) != before


@pytest.mark.parametrize("name", ["../up", "..", "a/b", "a%2Fb", "C:\\x", "Grès à 50%"])
def test_a_name_becomes_one_visible_file_and_can_be_read_back(name):
    assert "/" not in file_name(name) and not file_name(name).startswith(".")
    assert unquote(file_name(name)) == name


def test_json_is_never_written_with_nan(tmp_path):
    with pytest.raises(ValueError):
        write_json(tmp_path / "metrics.json", {"loss": float("nan")})
    assert not list(tmp_path.iterdir())


def test_arrays_are_plain_safetensors_with_a_format_version(tmp_path):
    path, columns = tmp_path / "a.safetensors", np.arange(6.0).reshape(2, 3).T
    save_arrays(path, {"columns": columns}, {"unit": "m"})
    assert np.array_equal(load_file(path)["columns"], columns)
    assert load_arrays(path)[1] == {"unit": "m"}
    save_arrays(path, {}, {"format": FORMAT + 1})
    with pytest.raises(InputError, match="newer strataflow"):
        load_arrays(path)
    path.write_bytes(b"\x80\x04 a pickle")
    with pytest.raises(InputError, match="not a file that strataflow wrote"):
        load_arrays(path)


def test_a_record_holds_its_inputs_records_and_no_machines_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = Path("first"), Path("second")
    job = {"code": "0", "settings": {"table": "/home/me/t.csv"}, "inputs": {"/home/me/t.csv": "1f"}}
    with recorded(job, Path("work/log/read/a.log"), [first]):
        first.touch()
    with recorded({"code": "1", "settings": {"seed": 3}}, Path("work/log/train/a.log"), [first, second]):
        second.touch()
    record = summary(lineage([second]))
    assert record["settings"] == {"read/a": {"table": "t.csv"}, "train/a": {"seed": 3}}
    assert (record["inputs"], record["seeds"]) == ({"t.csv": "1f"}, [3])
    assert list(lineage([first])) == ["read/a"]
