"""The package away from its checkout: as a wheel, from a git URL, and as a module of another workflow."""

import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import yaml
from strataflow.structure.mesh import Mesh

OUTER = """
from strataflow.layout import SNAKEFILE

module geology:
    snakefile: str(SNAKEFILE)
    config: {config}

use rule * from geology as geology_*

onstart:
    geology.onstart()

rule mine:
    default_target: True
    input: "work/models/b/mesh.safetensors"
    output: "copy.safetensors"
    shell: "cp {{input}} {{output}}"
"""


def test_a_wheel_built_from_a_git_url_runs_in_a_fresh_environment(tmp_path, copy_checkout, model, shell, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source, environment, project = copy_checkout(tmp_path / "source"), tmp_path / "my env", tmp_path / "my project"
    for command in (["init"], ["add", "."], ["commit", "-m", "first"]):
        shell(source, "git", *command)
    pip = [sys.executable, "-m", "pip"]
    shell(tmp_path, *pip, "wheel", "--no-deps", "--no-index", "--no-build-isolation", f"git+{source.as_uri()}")
    shutil.rmtree(source)
    venv.create(environment, symlinks=True)
    python, command = environment / "bin/python", environment / "bin/strataflow"
    shell(tmp_path, *pip, "--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    # The dependencies are borrowed. The borrowed folder's own .pth files, which lead to the checkout, are not read.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    bundle = Path(shell(tmp_path, python, "-c", "from strataflow.layout import BUNDLE; print(BUNDLE)").strip())
    assert bundle.is_relative_to(environment) and (bundle / "workflow/profiles/slurm/config.yaml").exists()

    shell(tmp_path, command, "init", project)
    assert (project / "dvc.yaml").exists()
    (project / "config/config.yaml").write_text(yaml.safe_dump({"models": {"a": model}}))
    shell(project, command, "run", "work/models/a/mesh.safetensors")

    (project / "config/config.yaml").unlink()
    (project / "Snakefile").write_text(OUTER.format(config={"models": {"b": model}}))
    shell(project, python, "-m", "snakemake", "--cores", "1")
    assert len(Mesh.load(project / "copy.safetensors").tetrahedra) > 2000
    assert (project / "copy.safetensors").read_bytes() == (project / "work/models/a/mesh.safetensors").read_bytes()
