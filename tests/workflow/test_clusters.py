import re
import subprocess
import sys
from pathlib import Path

import pytest

CONF = Path("/etc/slurm/slurm.conf")
TWO_GPUS = """
import sys, time, types, torch
from strataflow.device import training_device
from strataflow.locks import join_steps

chosen = []
torch.cuda.is_available, torch.cuda.device_count = lambda: True, lambda: 2
torch.cuda.get_device_properties = lambda index: types.SimpleNamespace(uuid=f"card{index}")
torch.cuda.set_device, torch.cuda.current_device = chosen.append, lambda: chosen[-1]
time.sleep = lambda _: sys.exit()
join_steps()
for _ in range(3):  # as three steps would: the third has to wait
    print(training_device.__wrapped__())
"""


def test_each_step_gets_a_gpu_of_its_own_or_waits(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", TWO_GPUS], cwd=tmp_path, text=True)
    assert printed.split() == ["cuda:0", "cuda:1"]


def test_resources_follow_the_size_of_a_model_and_training_asks_for_a_gpu(project, model):
    project.command("init", ".")
    project.configure(models={"a": model, "b": model | {"mesh": {"tetrahedra": 5_000_000}}}, request_gpus=True)
    planned = project.run("surfaces", "--dry-run")
    jobs = re.findall(r"rule (\w+):.*?wildcards: name=(\w).*?resources: ([^\n]*)", planned, re.DOTALL)
    resources = {(rule, name): dict(re.findall(r"(\w+)=(\d+)", line)) for rule, name, line in jobs}
    assert {rule for (rule, _), asked in resources.items() if asked.get("gpu") == "1"} == {"train"}
    for key in ("mem_mb", "runtime"):
        assert int(resources["train", "b"][key]) > 2 * int(resources["train", "a"][key])


@pytest.mark.skipif(not (CONF.exists() and "=loopback" in CONF.read_text()), reason="needs `scripts/slurm start`")
def test_jobs_run_on_slurm(project, model):
    project.command("init", ".")
    project.configure(models={"a": model})
    polling = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"]
    project.run("work/models/a/mesh.safetensors", "--profile", "slurm", *polling)
    fields = ["--noheader", "--states", "all", "--format", "%T|%m|%k|%Z"]
    jobs = [line.split("|") for line in subprocess.check_output(["squeue", *fields], text=True).splitlines()]
    assert {tuple(job[:3]) for job in jobs if job[3] == str(project.folder)} == {
        ("COMPLETED", "2000M", "rule_ingest_wildcards_a"),
        ("COMPLETED", "1001M", "rule_mesh_wildcards_a"),
    }


def test_a_projects_own_default_profile_is_heeded(project):
    project.configure()
    (project.folder / "profiles/default").mkdir(parents=True)
    (project.folder / "profiles/default/config.yaml").write_text("dry-run: true")
    assert "This was a dry-run" in project.run()
    assert not project.results.exists()
