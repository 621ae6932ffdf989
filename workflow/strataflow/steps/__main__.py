"""Run one step for a rule: `python -m strataflow.steps JOB LOG THREADS INPUT... OUTPUT...`.

The step works in a child process. This one reports a crash in compiled code, and ends the step if the run is killed.
"""

import gc
import json
import logging
import multiprocessing
import os
import signal
import sys
import threading
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from strataflow.failures import LOG_FORMAT, SHOWN_LAST, explain_error, explain_signal
from strataflow.layout import MEMORY
from strataflow.locks import join_steps

logger = logging.getLogger("strataflow")


def _start_logging(log: str) -> None:
    to_log = logging.FileHandler(log, "w", encoding="utf-8")
    to_log.setFormatter(logging.Formatter(LOG_FORMAT))
    to_terminal = logging.StreamHandler()
    to_terminal.setLevel(logging.WARNING)
    to_terminal.addFilter(lambda record: record.levelno < logging.CRITICAL or SHOWN_LAST not in os.environ)
    logging.basicConfig(handlers=[to_log, to_terminal], format="%(message)s")
    logging.raiseExceptions = False  # a full disk is reported once, and not for each line of the log
    logger.setLevel(logging.INFO)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _imported(step: str) -> ModuleType:
    """Libraries make no garbage as they load, and searching them for it takes a fifth of the time."""
    gc.disable()
    module = import_module(f"strataflow.steps.{step}")
    gc.freeze()
    gc.enable()
    return module


def _work(job: dict[str, Any], log: Path, files: list[Path]) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        from pydantic import validate_call

        from strataflow.provenance import recorded

        with recorded(job, log, files):
            validate_call(_imported(job["step"]).main)(*files, **job["settings"])
    except Exception as error:
        logger.critical("%s", explain_error(error))
        sys.exit(1)


def run(job: str, log: str, threads: str, *files: str) -> int:
    snakemake = os.getppid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.update({f"{pool}_NUM_THREADS": threads for pool in ("OMP", "MKL", "OPENBLAS")})
    # By default idle threads spin for long, and on a busy machine take the core from the thread that they wait for.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    if not sys.stderr.isatty():
        os.environ["TQDM_DISABLE"] = "1"
    join_steps()
    _start_logging(log)
    logger.info("%s", job)
    described, paths = json.loads(job), [path for path in map(Path, files) if path != MEMORY]
    step = multiprocessing.get_context("fork").Process(target=_work, args=(described, Path(log), paths))
    step.start()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: step.terminate())
    while (status := step.exitcode) is None:
        step.join(0.2)
        if os.getppid() != snakemake:
            step.kill()
    if status < 0:
        logger.critical("%s", explain_signal(described["step"], -status))
    return int(status != 0)


if __name__ == "__main__":
    sys.exit(run(*sys.argv[1:]))
