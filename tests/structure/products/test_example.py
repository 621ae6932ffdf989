import json

import pandas as pd
import pytest
import yaml


def test_the_exports_example_runs_to_a_report(project):
    project.command("init", ".", "--example", "exports")
    config = yaml.safe_load((project.folder / "config/config.yaml").read_text())
    config["models"]["exports"] |= {"mesh": {"tetrahedra": 5000}, "kernels": {"members": 1}, "block_size": [20, 20, 10]}
    project.configure(**config)
    project.run("--cores", "1")

    results = project.results / "models/exports"
    written = {path.relative_to(results).as_posix() for path in results.rglob("*")}
    assert written >= {"exports/faults/Main.ts", "exports/surfaces/Shale.dxf", "exports/model.omf", "holes/PH2.png"}
    misfits = pd.read_csv(results / "misfits.csv")
    counts = {"contact": 67, "withheld": 1000, "unit": 44, "fault": 14, "plane": 50}
    assert misfits.groupby("kind").misfit.count().to_dict() == counts
    assert misfits.source[0] == "data/contacts.csv, row 2"
    figures = json.loads((project.results / "metrics.json").read_bytes())["models"]["exports"]["misfits"]["withheld"]
    assert figures["mean"] == pytest.approx(misfits.misfit[misfits.kind == "withheld"].abs().mean(), abs=1e-5)
    assert figures["mean"] < 1.5  # a tenth of a bed
    assert pd.read_csv(results / "holes/PH1.csv").unit.tolist() == config["models"]["exports"]["stratigraphy"]
    report = (project.results / "report.html").read_text(encoding="utf-8")
    assert report.count("<img") == len(list(results.rglob("*.png"))) == 9 and "<canvas" in report
