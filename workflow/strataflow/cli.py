"""The `strataflow` command."""

import argparse
import gc
import sys
import threading
from pathlib import Path

from strataflow.errors import InputError
from strataflow.examples import EXAMPLES, start_project
from strataflow.files import write_json

_RUN = """\
Bring results/ up to date. The targets are:
  all             everything that the config asks for (the default)
  surfaces        the 3D models alone, without figures or a report
  cross_validate  all, and each model's error on holes that it did not see
  paper, hillier  both papers' tables, or the structural half
  benchmark       errors and times beside other tools

Flags go to Snakemake, such as --dry-run, --cores 4 and --profile slurm. `snakemake --help` lists them all."""


def run(arguments: list[str]) -> None:
    # Searching Snakemake's modules for garbage, as they load and again at exit, is a fifth of a run with nothing to do.
    gc.set_threshold(200_000)
    from strataflow import running

    running.run(arguments)
    gc.freeze()
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):  # Snakemake leaves one running, which would delay the exit by a second
            thread.cancel()


def fingerprint(file: Path) -> None:
    from strataflow import running

    write_json(file, running.fingerprint())


def check() -> None:
    from strataflow.checking import project_problems

    if problems := project_problems():
        raise InputError(*problems)
    print("No problems found.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="strataflow", description="3D geological models and core logs.")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a working example project")
    init.add_argument("folder", type=Path)
    init.add_argument("--example", choices=EXAMPLES, help="a synthetic example other than the standard one")
    commands.add_parser(
        "run",
        help="run the project in this folder",
        usage="strataflow run [TARGET ...] [FLAG ...]",
        description=_RUN,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    commands.add_parser("check", help="list every problem with this project's input, without training")
    digests = commands.add_parser("fingerprint", help="for DVC: digest each job's settings, code and input")
    digests.add_argument("file", type=Path)
    options, others = parser.parse_known_args()
    try:
        if options.command == "run":
            run(others)
        elif others:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
        elif options.command == "check":
            check()
        elif options.command == "fingerprint":
            fingerprint(options.file)
        else:
            start_project(options.folder, options.example)
            print(f"Wrote a project in {options.folder.resolve()}. There, type: strataflow run")
    except InputError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
