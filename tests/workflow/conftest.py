import re
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def copy_checkout():
    """Copy what a clone needs in order to run or be built into a folder."""

    def copy(folder):
        for name in ("workflow", "config", "data"):
            shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns(".*"))
        for name in ("Snakefile", "dvc.yaml", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
            shutil.copy(CHECKOUT / name, folder)
        shutil.copy(CHECKOUT / "profiles", folder, follow_symlinks=False)
        return folder

    return copy


@pytest.fixture(autouse=True)
def git_identity(monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Tester")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tester@example.org")


@pytest.fixture
def model():
    """The example's model, as small as it will go."""
    return {
        "contacts": "data/contacts.csv",
        "orientations": "data/orientations.csv",
        "stratigraphy": ["Shale", "Upper sandstone", "Limestone", "Siltstone", "Lower sandstone", "Basement"],
        "contacts_mark": "base",
        "mesh": {"tetrahedra": 2000},
        "kernels": {"members": 1, "scales": 2, "steps": 2},
    }


@pytest.fixture(scope="session")
def rules_in():
    """The rules that a run's output says were run."""
    return lambda printed: set(re.findall(r"(?m)^\[\d+/\d+\] (\w+)", printed))


@pytest.fixture(scope="session")
def shell():
    """Run a command in a folder, and return what it printed."""

    def run(folder, *command):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
