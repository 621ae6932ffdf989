"""What the rules need from Python: the validated config, and one parameter a job that says when it is out of date."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from strataflow.config import load_config
from strataflow.digests import SourceDigests, code_digest, digest_of
from strataflow.errors import stopping
from strataflow.layout import DIGESTS, MEMORY

# With exec, a step's parent is Snakemake itself, and the step sees when that is killed.
# Snakemake fills in the interpreter, so that another path to it is no change to the rule.
STEP = "exec {sys.executable:q} -m strataflow.steps {params.job:q} {log:q} {threads} {input:q} {output:q}"
_MOST_NAMED = 12  # of a job's sources; a command line has no room for 10,000 photos


class Plan:
    """One reading of a project, made while Snakemake parses the rules."""

    def __init__(self, overrides: Mapping[str, Any]) -> None:
        with stopping():
            self.config = load_config(overrides)
        self.digests = SourceDigests(DIGESTS)
        if not MEMORY.exists():
            MEMORY.parent.mkdir(exist_ok=True)
            MEMORY.touch()

    def job(self, step: str, sources: Iterable[str | Path] = (), **settings: Any) -> str:
        """The `job` parameter of a rule.

        `step` names a module below `strataflow.steps`, and `settings` are the keywords of its `main`. `sources` are
        the users' files and folders that it reads. The job runs again when any of these, or the step's code, changes.
        """
        paths = [str(source) for source in sources]
        with stopping():
            digests = self.digests.of(paths)
        inputs = dict(zip(paths, digests, strict=True))
        if len(paths) > _MOST_NAMED:
            inputs = {paths[0]: digests[0], f"{paths[0]} and {len(paths) - 1} more": digest_of([*paths, *digests])}
        job = {
            "step": step,
            "settings": to_jsonable_python(settings),
            "code": code_digest(f"strataflow.steps.{step}"),
            "inputs": inputs,
        }
        return json.dumps(job)
