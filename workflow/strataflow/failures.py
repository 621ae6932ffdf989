"""What to tell the user when a step fails. The step leaves it in its log, and the command shows it last."""

import errno
import re
import shutil
import signal
import traceback
from pathlib import Path

from strataflow.errors import InputError

LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"
SHOWN_LAST = "STRATAFLOW_SHOWS_FAULTS"  # set in the environment of steps whose faults the command will show

FULL_DISK = "The disk is full. Make room and run again: finished steps are kept."
_LEAST_ROOM = 1_000_000  # bytes


def is_disk_full() -> bool:
    return shutil.disk_usage(".").free < _LEAST_ROOM


def explain_error(error: Exception) -> str:
    """One message for what the user can mend, and a traceback for a bug."""
    if isinstance(error, InputError):
        return str(error)
    if type(error).__name__ == "OutOfMemoryError" or re.search("CUDA error: out of memory|_ALLOC_FAILED", str(error)):
        return (
            "The GPU ran out of memory. Lower `mesh.tetrahedra`, the network's `width` or its `batch_size`, "
            'or run on the CPU by setting CUDA_VISIBLE_DEVICES="".'
        )
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Run with fewer `--cores`, or lower `mesh.tetrahedra`."
    # Some libraries wrap the system's error in one of their own.
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or is_disk_full():
        return FULL_DISK
    return "".join(traceback.format_exception(error)).rstrip()


def explain_signal(step: str, number: int) -> str:
    name = signal.Signals(number).name
    if number in (signal.SIGINT, signal.SIGTERM):
        return "It was asked to stop, by you or by a cluster's time limit. Run again to go on: finished steps are kept."
    if number == signal.SIGKILL:
        return f"{step} was killed ({name}), most often for want of memory. Run with fewer `--cores`, or more memory."
    if is_disk_full():
        return FULL_DISK
    if step == "structure.mesh" and number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE):
        return f"TetGen crashed ({name}), so there is no mesh. Another `mesh.tetrahedra` gives it other points to join."
    return f"{step} was stopped by {name}."


def fault_in(log: Path) -> str | None:
    """The message of the step that wrote `log`, if it lived to leave one."""
    records = re.split(r"(?m)^[\d-]+ [\d:,]+ CRITICAL ", log.read_text(encoding="utf-8") if log.exists() else "")
    if len(records) > 1:
        return records[-1].rstrip()
    return FULL_DISK if is_disk_full() else None
