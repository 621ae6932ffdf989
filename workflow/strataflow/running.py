"""Call Snakemake on the project in the current folder, and show its work as a user wants to see it."""

import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

from snakemake import cli
from snakemake.logging import logger

from strataflow.digests import digest_of
from strataflow.errors import listed
from strataflow.failures import FULL_DISK, SHOWN_LAST, fault_in, is_disk_full
from strataflow.layout import BUNDLE, SNAKEFILE

PROFILES = BUNDLE / "workflow/profiles"
_FLAGS = ["--snakefile", str(SNAKEFILE), "--scheduler", "greedy", "--rerun-incomplete", "--nolock"]


def _job_name(record: Any) -> str:
    return " ".join([record.rule_name, *record.wildcards.values()])


class Progress:
    """A filter for Snakemake's log that prints a line a job, and keeps what went wrong for the end."""

    def __init__(self) -> None:
        self.jobs: dict[int, str] = {}
        self.total = 0
        self.faults: list[str] = []  # of steps
        self.complaints: list[str] = []  # of Snakemake

    def __call__(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == "run_info":
            self.total = record.stats["total"]
        elif event == "job_info":
            self.jobs[record.jobid] = _job_name(record)
            print(f"[{len(self.jobs)}/{self.total}] {self.jobs[record.jobid]}", file=sys.stderr)
        elif event == "job_error":
            self.faults.append(self._fault(record))
        elif record.levelno >= logging.ERROR:
            self.complaints.append(record.getMessage().strip())
        return record.levelno == logging.WARNING

    def _fault(self, record: Any) -> str:
        logs = [Path(log) for log in record.log]
        # A cluster gives its own reason, such as a time limit, and may follow it with pages of command line.
        reason = shorten(record.rule_msg or "It stopped without a message.", 400)
        message = (fault_in(logs[0]) if logs else None) or f"{reason}\nLogs: {listed(logs)}"
        return f"{self.jobs.get(record.jobid, record.rule_name)} failed:\n{message}"


def _bundled_profiles(arguments: Sequence[str]) -> list[str]:
    """`--profile slurm` means ours, unless the project has a folder of that name."""
    words = [word for given in arguments for word in (given.split("=", 1) if "--profile=" in given else [given])]
    return [
        str(PROFILES / word) if flag == "--profile" and (PROFILES / word).is_dir() and not Path(word).exists() else word
        for flag, word in zip(["", *words], words, strict=False)
    ]


def _parsed(arguments: Sequence[str]) -> tuple[Any, Any]:
    # _FLAGS hold what our default profile does. Reading it would parse the command line twice, and print a notice.
    has_own = Path("profiles/default").is_dir() and Path("profiles").resolve() != Path("workflow/profiles").resolve()
    skipped = [] if has_own else ["--workflow-profile", "none"]
    parser, options = cli.parse_args([*_FLAGS, *skipped, *_bundled_profiles(arguments)])
    if options.cores is None and options.jobs is None:
        options.cores = cli.parse_cores("all")
    return options, parser


def run(arguments: Sequence[str]) -> None:
    """Run with the user's targets and flags, and end on the message of whatever failed."""
    (options, parser), progress = _parsed(arguments), Progress()
    listing = options.list_rules or options.list_target_rules or options.lint
    if not (options.dryrun or options.verbose or options.printshellcmds or listing):
        os.environ[SHOWN_LAST] = "1"
        logger.addFilter(progress)
        logging.raiseExceptions = False  # on a full disk, each line for Snakemake's own log would print a traceback
    if not cli.args_to_api(options, parser):
        messages = progress.faults or ([FULL_DISK] if is_disk_full() else progress.complaints)
        sys.exit("\n".join(["", *dict.fromkeys(messages)]).rstrip() or 1)


def fingerprint() -> dict[str, str]:
    """For each job of a whole run, a digest of its settings, code and raw input. Nothing is run."""
    jobs = {}

    def collect(record: Any) -> bool:
        if getattr(record, "event", None) == "job_info":
            jobs[_job_name(record)] = digest_of([(record.shellcmd or "").partition(" -m strataflow.steps ")[2]])
        return record.levelno >= logging.WARNING

    logger.addFilter(collect)
    if not cli.args_to_api(*_parsed(["--dry-run", "--forceall", "--cores", "1"])):
        sys.exit(1)
    return dict(sorted(jobs.items()))
