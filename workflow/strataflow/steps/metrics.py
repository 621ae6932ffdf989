import json
from pathlib import Path
from typing import Any

from strataflow.files import write_json
from strataflow.layout import WORK
from strataflow.provenance import lineage, summary


def main(*files: Path) -> None:
    """Gather the JSON among the files of each `work/SECTION/NAME`, and say how all of those files were made."""
    *parts, whole = files
    results: dict[tuple[str, ...], list[Path]] = {}
    for part in parts:
        results.setdefault(part.relative_to(WORK).parts[:2], []).append(part)
    metrics: dict[str, dict[str, Any]] = {}
    for (section, name), own in results.items():
        for part in own:
            if part.suffix == ".json" and part.is_file():
                metrics.setdefault(section, {}).setdefault(name, {}).update(json.loads(part.read_bytes()))
    metrics["provenance"] = {"/".join(result): summary(lineage(own)) for result, own in results.items()}
    write_json(whole, metrics)
