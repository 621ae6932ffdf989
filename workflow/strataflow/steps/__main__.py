"""Run one step for a rule: `python -m strataflow.steps JOB LOG THREADS INPUT... OUTPUT...`."""

import json
import logging
import os
import sys
from importlib import import_module
from pathlib import Path

from pydantic import validate_call

from strataflow.errors import InputError
from strataflow.layout import CHECKED, MEMORY


def run(job: str, log: str, threads: str, *files: str) -> None:
    for pool in ("OMP", "MKL", "OPENBLAS"):
        os.environ[f"{pool}_NUM_THREADS"] = threads
    to_log = logging.FileHandler(log, "w", encoding="utf-8")
    to_terminal = logging.StreamHandler()
    to_terminal.setLevel(logging.WARNING)
    to_log.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[to_log, to_terminal], format="%(message)s")
    logger = logging.getLogger("strataflow")
    logger.setLevel(logging.INFO)
    logger.info("%s", job)
    described = json.loads(job)
    try:
        main = validate_call(import_module(f"strataflow.steps.{described['step']}").main)
        main(*(path for path in map(Path, files) if path not in (MEMORY, CHECKED)), **described["settings"])
    except InputError as error:
        logger.error("%s", error)
        sys.exit(1)
    except Exception:
        logger.exception("%s failed", described["step"])
        sys.exit(1)


if __name__ == "__main__":
    run(*sys.argv[1:])
