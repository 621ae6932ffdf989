import contextlib
import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import pyvista as pv
import strataflow
import torch
from strataflow.checkpoints import checkpoint_for
from strataflow.failures import explain_error


@pytest.fixture
def example(project, model):
    project.command("init", ".")
    project.configure(models={"a": model})
    return project


def frozen_during(project, rule, program="strataflow run"):
    """A run that is stopped in its tracks once the step of `rule` has begun, and that step's processes."""
    name, *words = program.split()
    command = [Path(sys.executable).with_name(name), *words, "surfaces", "--cores", "1"]
    run = subprocess.Popen(command, cwd=project.folder, start_new_session=True, stderr=subprocess.DEVNULL)
    while not (project.folder / f"work/log/{rule}/a.log").exists():
        assert run.poll() is None
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGSTOP)
    return run, psutil.Process(run.pid).children(recursive=True)


def test_killed_runs_end_with_the_model_that_python_fits_in_one_go(example, model, monkeypatch):
    # The whole run dies, as in a power cut; or Snakemake alone, which orphans its step.
    for rule, kill in (("ingest", os.killpg), ("mesh", os.kill), ("train", os.kill), ("contour", os.killpg)):
        run, steps = frozen_during(example, rule)
        try:
            if rule == "ingest":
                assert example.run(fails=True).strip().startswith("Another run is at work in this folder.")
        finally:
            kill(run.pid, signal.SIGKILL)
            run.wait()
            for step in steps:
                with contextlib.suppress(psutil.NoSuchProcess):
                    step.resume()
        assert not example.results.exists()
    example.run("surfaces")

    monkeypatch.chdir(example.folder)
    fitted = strataflow.fit_model(**model | {"contacts": pd.read_csv("data/contacts.csv")})
    assert len(fitted.surfaces) == 5
    for name, surface in fitted.surfaces.items():
        published = pv.read(example.results / f"models/a/surfaces/{name}.vtu").extract_surface(algorithm=None)
        np.testing.assert_allclose(published.points, surface.points, atol=1e-3)


def test_plain_snakemake_goes_on_after_a_kill(project, model, copy_checkout, shell):
    copy_checkout(project.folder)
    project.configure(models={"a": model})
    run, _ = frozen_during(project, "mesh", "snakemake")
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    shell(project.folder, *run.args)
    assert len(list(project.results.glob("models/a/surfaces/*.vtu"))) == 5


def test_a_crash_in_tetgen_is_the_last_thing_said(example, tmp_path, monkeypatch):
    (tmp_path / "tetgen.py").write_text("import ctypes\n\ndef TetGen(*_):\n    ctypes.string_at(0)\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    *_, job, message = example.run(fails=True).splitlines()
    assert job == "mesh a failed:" and message.startswith("TetGen crashed (SIGSEGV)")
    assert not example.results.exists()


def test_a_mistake_in_a_table_or_a_missing_one_is_all_that_follows_the_progress(example):
    contacts = example.folder / "data/contacts.csv"
    contacts.write_text(contacts.read_text().replace("Shale", "Shael", 1))
    progress, _, job, message = example.run(fails=True).splitlines()
    assert progress.endswith("] ingest a") and job == "ingest a failed:"
    assert "contacts.csv" in message and "Did you mean 'Shale'?" in message
    contacts.unlink()
    assert example.run(fails=True).strip() == "data/contacts.csv: No such file or directory"


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (torch.OutOfMemoryError("CUDA out of memory."), "The GPU ran out of memory."),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED"), "The GPU ran out of memory."),
        (OSError(errno.ENOSPC, "No space left on device"), "The disk is full."),
        (KeyError("a bug"), "KeyError: 'a bug'"),
    ],
)
def test_errors_are_explained(error, message):
    assert explain_error(error).startswith(message)


def test_a_checkpoint_serves_only_the_same_job_and_goes_when_that_is_done(tmp_path):
    def key(*settings):
        with checkpoint_for(tmp_path / "model", "strataflow.epochs", [tmp_path / "mesh"], *settings) as checkpoint:
            checkpoint.path.touch()
        assert not checkpoint.path.exists()
        return checkpoint.key

    (tmp_path / "mesh").write_text("one")
    first = key(0.1)
    assert key(0.1) == first != key(0.2)
    (tmp_path / "mesh").write_text("another")
    assert key(0.1) != first
