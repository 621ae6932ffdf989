import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

os.environ["DVC_NO_ANALYTICS"] = "1"


class Project:
    """A project folder, driven through the installed command as a user would."""

    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results"

    def configure(self, **sections):
        (self.folder / "config").mkdir(parents=True, exist_ok=True)
        (self.folder / "config/config.yaml").write_text(yaml.safe_dump(sections))

    def command(self, *arguments, fails=False):
        """Run `strataflow ARGUMENTS` and return what it printed."""
        self.folder.mkdir(parents=True, exist_ok=True)
        program = Path(sys.executable).with_name("strataflow")
        done = subprocess.run([program, *arguments], cwd=self.folder, capture_output=True, text=True)
        printed = done.stdout + done.stderr
        assert bool(done.returncode) == fails, printed
        return printed

    def run(self, *arguments, fails=False):
        # Tests already run side by side. A later --cores wins.
        return self.command("run", "--cores", "1", *arguments, fails=fails)


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    return lambda: Project(tmp_path_factory.mktemp("project") / "my project")


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium from the PATH, kept off the network."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    flags = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*flags, "--enable-unsafe-swiftshader"])
