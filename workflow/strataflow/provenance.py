"""How each file in `work/` was made. A job writes its own record, with those of the jobs that made its inputs."""

import json
import platform
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from strataflow.digests import digest_of
from strataflow.files import write_json
from strataflow.layout import WORK

# Those that can change a number, as they are imported.
PACKAGES = (
    "numpy",
    "scipy",
    "pandas",
    "sklearn",
    "PIL",
    "tetgen",
    "pyvista",
    "torch",
    "torch_geometric",
    "torchvision",
)

Lineage = dict[str, dict[str, Any]]  # by job, such as "train/NAME"


def _record_of(file: Path) -> Path:
    return WORK / "provenance" / f"{digest_of([str(file)])}.json"


def lineage(files: Iterable[Path]) -> Lineage:
    """The record of every job that `files` owe something to."""
    records = filter(Path.exists, map(_record_of, files))
    return {job: facts for record in records for job, facts in json.loads(record.read_bytes()).items()}


def _surroundings() -> dict[str, Any]:
    """The packages and the device that this process has used."""
    packages = {name: str(sys.modules[name].__version__) for name in PACKAGES if name in sys.modules}
    torch = sys.modules.get("torch")
    return {
        "packages": {"python": platform.python_version(), "strataflow": version("strataflow"), **packages},
        "device": torch.cuda.get_device_name() if torch and torch.cuda.is_initialized() else "cpu",
    }


@contextmanager
def recorded(job: dict[str, Any], log: Path, files: list[Path]) -> Iterator[None]:
    """Record the work done inside. Snakemake removes a job's outputs first, which tells them from its inputs."""
    outputs = [file for file in files if not file.exists()]
    yield
    if outputs:
        name = log.relative_to(WORK / "log").with_suffix("").as_posix()
        jobs = lineage(file for file in files if file not in outputs) | {name: job | _surroundings()}
        for file in outputs:
            write_json(_record_of(file), jobs)


def _portable(value: Any) -> Any:
    """Without the settings that were left empty, and with only the file name of a path that is one machine's."""
    if isinstance(value, dict):
        return {_portable(key): _portable(item) for key, item in value.items() if item not in (None, [], {})}
    if isinstance(value, list):
        return list(map(_portable, value))
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def summary(jobs: Lineage) -> dict[str, Any]:
    """For metrics.json. Where jobs differed in a package or device, as after an upgrade, all are named."""
    records = dict(sorted(jobs.items()))
    packages: dict[str, set[str]] = {}
    for facts in records.values():
        for package, release in facts["packages"].items():
            packages.setdefault(package, set()).add(release)
    return {
        "device": ", ".join(sorted({facts["device"] for facts in records.values()})),
        "code": digest_of(facts["code"] for facts in records.values()),
        "seeds": sorted({facts["settings"]["seed"] for facts in records.values() if "seed" in facts["settings"]}),
        "inputs": _portable(dict(item for facts in records.values() for item in facts.get("inputs", {}).items())),
        "settings": _portable({job: _portable(facts["settings"]) for job, facts in records.items()}),
        "packages": {package: ", ".join(sorted(releases)) for package, releases in sorted(packages.items())},
    }
