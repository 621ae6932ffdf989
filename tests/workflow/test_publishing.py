import contextlib
import errno
import itertools
import shutil
from pathlib import Path

import pytest
from strataflow.publishing import publish


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def made(text, *names):
    files = [Path("work", name) for name in names]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return files


def published():
    files = Path("results").rglob("[!.]*")
    return {file.relative_to("results").as_posix(): file.read_text() for file in files if file.is_file()}


def test_only_our_outdated_files_of_the_same_target_go():
    publish(made("old", "models/a/x", "models/b/x", "paper/x"), [])
    Path("results/models/notes").write_text("mine")
    publish(made("newer", "models/a/x"), ["models/"])
    assert published() == {"models/a/x": "newer", "models/notes": "mine", "paper/x": "old"}
    assert not Path("results/models/b").exists()


def test_a_full_disk_leaves_the_earlier_results_whole(monkeypatch):
    publish(made("old", "models/a/x", "models/a/y", "models/b/x"), ["models/"])
    before = published()

    def copy(source, target):
        if source.name == "y":
            raise OSError(errno.ENOSPC, "No space left on device")
        shutil.copy(source, target)

    monkeypatch.setattr(shutil, "copy2", copy)
    with pytest.raises(OSError):
        publish(made("newer", "models/a/x", "models/a/y"), ["models/"])
    assert published() == before


def test_a_link_into_dvcs_cache_is_replaced_and_not_written_through():
    Path("cached").write_text("old")
    Path("results").mkdir()
    Path("results/x").symlink_to("../cached")
    publish(made("newer", "x"), [])
    assert published() == {"x": "newer"} and Path("cached").read_text() == "old"


@pytest.mark.parametrize("survived", range(14))
def test_a_kill_at_any_moment_leaves_no_mix_and_no_summary_of_a_part(monkeypatch, survived):
    names = ["metrics.json", "models/a/x", "models/a/y", "report.html"]
    publish(made("old", *names, "models/b/x"), ["models/"])
    before, products, turns = published(), made("newer", *names), itertools.count()

    def mortal(act):
        def acting(path, *others, **keys):
            if not (others or [path])[0].name.startswith(".") and next(turns) >= survived:
                raise KeyboardInterrupt
            return act(path, *others, **keys)

        return acting

    with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
        patch.setattr(Path, "unlink", mortal(Path.unlink))
        patch.setattr(Path, "replace", mortal(Path.replace))
        publish(products, ["models/"])
    left, after = published(), dict.fromkeys(names, "newer")
    assert len(set(left.values())) <= 1
    assert left in (before, after) or not {"metrics.json", "report.html"} <= left.keys()
    publish(products, ["models/"])
    assert published() == after
