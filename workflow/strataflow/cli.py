"""The `strataflow` command."""

import argparse
import os
import sys
from pathlib import Path

from strataflow.errors import InputError
from strataflow.examples import EXAMPLES, start_project
from strataflow.layout import BUNDLE


def run(arguments: list[str]) -> None:
    """Become Snakemake, on the current folder. The user's flags come last, so they win."""
    ours = ["--snakefile", str(BUNDLE / "workflow/Snakefile"), "--cores", "all", "--rerun-incomplete"]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *ours, *arguments])


def check() -> None:
    from strataflow.checking import project_problems
    from strataflow.config import load_config

    if problems := project_problems(load_config()):
        raise InputError(*problems)
    print("No problems found.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="strataflow", description="3D geological models and core logs.")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a working example project")
    init.add_argument("folder", type=Path)
    init.add_argument("--example", choices=EXAMPLES, help="a synthetic example other than the standard one")
    commands.add_parser("run", add_help=False, help="run the project in this folder; other flags go to Snakemake")
    commands.add_parser("check", help="list every problem with this project's input, without training")
    options, others = parser.parse_known_args()
    try:
        if options.command == "run":
            run(others)
        elif others:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
        elif options.command == "check":
            check()
        else:
            start_project(options.folder, options.example)
            print(f"Wrote a project in {options.folder.resolve()}. There, type: strataflow run")
    except InputError as error:
        sys.exit(str(error))
