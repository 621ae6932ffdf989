"""Who may use a project, or a GPU. The system drops these locks when their holder dies, so none is ever left over."""

import fcntl
import sys
import time
from collections.abc import Sequence
from typing import IO

from strataflow.layout import WORK

LOCKS = WORK / "locks"
_HELD: list[IO[str]] = []  # kept open until the process ends


def _open(name: str) -> IO[str]:
    LOCKS.mkdir(parents=True, exist_ok=True)
    return (LOCKS / name).open("a+")


def _take(name: str, mode: int) -> bool:
    file = _open(name)
    try:
        fcntl.flock(file, mode)
    except BlockingIOError:
        file.close()
        return False
    _HELD.append(file)
    return True


def hold_project() -> None:
    """Become the project's only run, once the steps of a run that was killed have ended."""
    if not _take("run", fcntl.LOCK_EX | fcntl.LOCK_NB):
        sys.exit("Another run is at work in this folder. Wait for it, or stop it.")
    if not _take("steps", fcntl.LOCK_EX | fcntl.LOCK_NB):
        print("Waiting for the steps of an earlier run to end.", file=sys.stderr)
        _take("steps", fcntl.LOCK_EX)
    _HELD.pop().close()


def join_steps() -> None:
    """Keep later runs out for as long as this process may write."""
    _take("steps", fcntl.LOCK_SH)


def claim_gpu(names: Sequence[str]) -> int:
    """The index of a GPU that no other step of this project holds. It waits for one."""
    while True:
        for index, name in enumerate(names):
            if _take(f"gpu-{name}", fcntl.LOCK_EX | fcntl.LOCK_NB):
                return index
        time.sleep(0.5)


def is_step() -> bool:
    """Whether this process is part of a run, and not a notebook."""
    return bool(_HELD)
