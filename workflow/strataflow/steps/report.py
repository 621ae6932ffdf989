import json
from pathlib import Path

from strataflow.layout import WORK
from strataflow.report.contents import chapters_of
from strataflow.report.page import render


def main(metrics: Path, *files: Path, scenes: list[Path]) -> None:
    *inputs, report = files
    figures = json.loads(metrics.read_bytes())
    chapters = chapters_of(WORK, figures, (path for path in inputs if path not in scenes), scenes)
    report.write_text(render(chapters, figures.get("provenance")), encoding="utf-8")
