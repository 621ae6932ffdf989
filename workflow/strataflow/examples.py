"""Example projects, for `strataflow init`."""

import pkgutil
import shutil
from pathlib import Path

from strataflow.errors import InputError, listed
from strataflow.layout import BUNDLE

# Each names a function (folder, name) that writes config/config.yaml and data/. Only the chosen one is imported.
EXAMPLES: dict[str, str] = {
    **dict.fromkeys(
        ("fold", "overturned", "faulted", "fault_network", "fault_tip", "unconformity", "onlap", "intrusion", "basin"),
        "strataflow.structure.synthetic:write_example",
    ),
    "drillholes": "strataflow.structure.inputs.examples:write_drillholes",
    "terrain": "strataflow.structure.inputs.examples:write_terrain",
    "boxes": "strataflow.cores.logs.synthetic_boxes:write_example",
    "field": "strataflow.structure.properties.example:write_example",
    "exports": "strataflow.structure.products.example:write_example",
}

_IGNORED = "/.snakemake/\n/work/\n/results\n"


def start_project(folder: Path, example: str | None = None) -> None:
    """Write the standard example, or a named one, into `folder`. Nothing there is overwritten."""
    if taken := [folder / name for name in ("config", "data") if (folder / name).exists()]:
        raise InputError(f"{listed(taken)}: already there. Choose a new folder.")
    if example:
        for name in ("config", "data"):
            (folder / name).mkdir(parents=True)
        pkgutil.resolve_name(EXAMPLES[example])(folder, example)
    else:
        for name in ("config", "data"):
            shutil.copytree(BUNDLE / name, folder / name, copy_function=shutil.copyfile)
    for name, text in {"dvc.yaml": (BUNDLE / "dvc.yaml").read_text(encoding="utf-8"), ".gitignore": _IGNORED}.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")
