"""Whole processes, from tables to surfaces on disk: ours and the peers', on the same input."""

import logging
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyvista as pv
from tqdm import tqdm

from strataflow.benchmarks.cases import read_case, score, write_cases
from strataflow.benchmarks.processes import timed
from strataflow.benchmarks.settings import BenchmarkSettings
from strataflow.files import file_name

logger = logging.getLogger(__name__)
_PACKAGES = {"gempy": "gempy", "loopstructural": "LoopStructural"}


def compare_tools(settings: BenchmarkSettings) -> list[dict[str, Any]]:
    tools = [tool for tool in settings.tools if find_spec(_PACKAGES.get(tool, "strataflow"))]
    if len(tools) < len(settings.tools):
        logger.warning("GemPy and LoopStructural are left out: install strataflow's `peers` extra.")
    rows = []
    with TemporaryDirectory() as scratch:
        for name, folder in tqdm(list(write_cases(settings, Path(scratch))), "Cases"):
            observations, withheld = read_case(folder)
            observations.save(folder / "observations")
            for tool in tools:
                if tool == "strataflow":
                    command, where = (
                        ["-c", "from strataflow.cli import main; main()", "run", "surfaces"],
                        "results/models/*/surfaces",
                    )
                else:
                    command, where = ["-m", "strataflow.benchmarks.peers", tool, "observations", tool], tool
                row = timed([sys.executable, *command], folder, settings.patience)
                if "note" not in row:
                    files = {file.stem: file for file in folder.glob(f"{where}/*.vtu")}
                    names = [c.name for c in observations.stratigraphy.contacts if file_name(c.name) in files]
                    surfaces = {n: pv.read(files[file_name(n)]).extract_surface(algorithm=None) for n in names}
                    row |= score(withheld, {n: s for n, s in surfaces.items() if s.n_cells}, observations)
                rows.append({"case": name, "tool": tool} | row)
                logger.info("%s", rows[-1])
    return rows
