"""Time a command from start to end, as its user waits for it."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

logger = logging.getLogger(__name__)


def timed(command: Sequence[str | Path], folder: Path, patience: float) -> dict[str, Any]:
    """The seconds, and the peak memory of the largest process. A `note` says if it did not finish."""
    output, start = folder / "output.txt", time.perf_counter()
    with output.open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, start_new_session=True)
    timer = threading.Timer(patience, os.killpg, [process.pid, signal.SIGKILL])
    timer.start()
    _, status, usage = os.wait4(process.pid, 0)
    timer.cancel()
    process.returncode, seconds = status, time.perf_counter() - start
    figures = {"seconds": seconds, "peak_mb": round(usage.ru_maxrss / 1024)}
    if status:
        logger.info("%s\n%s", command, output.read_text()[-3000:])
        return figures | {"note": "stopped" if seconds >= patience else "failed; see the log"}
    return figures
