import json
from pathlib import Path
from typing import Any

from strataflow.files import write_json
from strataflow.layout import WORK


def main(*files: Path) -> None:
    """Gather each `work/SECTION/NAME/metrics.json` into one file, by section and name."""
    *parts, whole = files
    metrics: dict[str, dict[str, Any]] = {}
    for part in parts:
        section, name = part.relative_to(WORK).parts[:2]
        metrics.setdefault(section, {}).setdefault(name, {}).update(json.loads(part.read_bytes()))
    write_json(whole, metrics)
