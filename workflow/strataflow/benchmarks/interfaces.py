"""Time every rule and interface on a synthetic project: `python -m strataflow.benchmarks.interfaces FOLDER SIZE`.

Size 1 is a usual small project, and size 10 has ten times its observations, tetrahedra, blocks, tiles and photos.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import yaml

from strataflow.benchmarks.processes import timed
from strataflow.config import CONFIG_FILE
from strataflow.cores.logs.synthetic_boxes import example_disturbance, write_well_photos
from strataflow.cores.synthetic_tiles import write_labelled_tiles
from strataflow.layout import BUNDLE, SNAKEFILE
from strataflow.structure.products.settings import Format
from strataflow.structure.properties.synthetic import burrowing, logged_holes
from strataflow.structure.shapes import SHAPES
from strataflow.structure.synthetic import Survey, write_case
from strataflow.tables import write_csv

SHAPE, SEED = "faulted", 29
_FIT = "import strataflow, yaml; strataflow.fit_model(**yaml.safe_load(open('config/config.yaml'))['models']['site'])"
_CLASSIFY = (
    "import glob, strataflow; "
    "strataflow.classify_tiles('results/classifiers/bi/classifier.safetensors', glob.glob('data/tiles/*'))"
)
_SNAKEMAKE = ["snakemake", "--snakefile", str(SNAKEFILE), "--cores", "all"]

# What is timed, in this order, and whether all earlier work is removed first.
COMMANDS = {
    "strataflow check": (["strataflow", "check"], True),
    "strataflow run surfaces": (["strataflow", "run", "surfaces"], True),
    "fit_model": (["python", "-c", _FIT], False),
    "snakemake": (_SNAKEMAKE, True),
    "snakemake, nothing to do": (_SNAKEMAKE, False),
    "dvc repro": (["dvc", "repro"], True),
    "dvc repro, nothing to do": (["dvc", "repro"], False),
    "strataflow run": (["strataflow", "run"], True),
    "strataflow run, nothing to do": (["strataflow", "run"], False),
    "classify_tiles": (["python", "-c", _CLASSIFY], False),
}


def write_project(folder: Path, size: int) -> None:
    """A project that needs every rule of both branches."""
    data, rng = folder / "data", np.random.default_rng(SEED)
    survey = Survey(67 * size, 50 * size, 44 * size, contact_noise=0.3, dip_noise=3)
    model = write_case(folder, SHAPE, survey, SEED) | {
        "mesh": {"tetrahedra": 240_000 * size},
        "withheld": "holdout.csv",
        "cross_validate": True,
        "folds": 2,
        "planned_holes": {f"P{n}": {"collar": [15 + 17 * n, 90], "length": 110} for n in range(size)},
        "exports": list(get_args(Format)),
        "block_size": [4, 4, 4 / size],
        "properties": {"facies": {"points": "data/facies.csv", "tetrahedra": 240_000 * size}},
    }
    shape = SHAPES[SHAPE](rng)
    write_csv(logged_holes(shape, burrowing(shape, rng), 8 * size, rng), data / "facies.csv")
    write_labelled_tiles(data, per_class=3 * size, seed=SEED)
    wells = [write_well_photos(data, f"W{n}", 100, 110.4, example_disturbance, seed=SEED + n) for n in range(size)]
    write_csv(pd.concat(wells), data / "photos.csv")
    config = {
        "models": {"site": model},
        "classifiers": {"bi": {"tiles": "data/tiles.csv", "classes": "three_class", "demonstration": True}},
        "logs": {"core": {"photos": "data/photos.csv", "layout": "right_to_left", "classifier": "bi"}},
    }
    (folder / CONFIG_FILE).parent.mkdir()
    (folder / CONFIG_FILE).write_text(yaml.safe_dump(config), encoding="utf-8")
    shutil.copyfile(BUNDLE / "dvc.yaml", folder / "dvc.yaml")


def time_interfaces(folder: Path) -> pd.DataFrame:
    for command in (["init", "--no-scm", "--quiet"], ["config", "core.check_update", "false"]):
        subprocess.run(["dvc", *command], cwd=folder, check=True, env=os.environ | {"DVC_NO_ANALYTICS": "1"})
    subprocess.run(["dvc", "config", "core.analytics", "false"], cwd=folder, check=True)
    rows = {}
    for name, (command, afresh) in COMMANDS.items():
        for made in ("work", "results", ".snakemake") * afresh:
            shutil.rmtree(folder / made, ignore_errors=True)
        rows[name] = timed(command, folder, patience=3600)
    return pd.DataFrame.from_dict(rows, "index")


def rule_times(folder: Path) -> pd.Series:
    """Seconds that Snakemake recorded for each rule, over all its jobs."""
    timing = folder / "work/timing"
    jobs = [(file.relative_to(timing).parts[0], pd.read_table(file).s[0]) for file in timing.rglob("*.tsv")]
    return pd.Series([s for _, s in jobs], [rule.removesuffix(".tsv") for rule, _ in jobs]).groupby(level=0).sum()


if __name__ == "__main__":
    project = Path(sys.argv[1])
    project.mkdir()
    write_project(project, int(sys.argv[2]))
    print(time_interfaces(project).round(1).to_string(), rule_times(project).round(1).to_string(), sep="\n\n")
