"""Make jobs wait for others whose files they do not read."""

from collections.abc import Collection, Iterable
from itertools import product

from snakemake.dag import DAG
from snakemake.rules import Rule

_NO_FILES: frozenset[str] = frozenset()


def make_wait(dag: DAG, rules: Collection[Rule], files: Iterable[str]) -> None:
    """Hold back the jobs of `rules` until this run has made any of `files` that it is going to.

    The edges are added once Snakemake has chosen what to run. An ordinary input would make the jobs run again
    whenever a file changed. An `ancient` one is worse: Snakemake then overlooks the changed settings of every job
    behind it, and leaves their results stale.
    """
    jobs, awaited = list(dag.needrun_jobs()), set(files)
    first = [job for job in jobs if not awaited.isdisjoint(job.output) and not dag.in_until(job)]
    for earlier, later in product(first, [job for job in jobs if job.rule in rules]):
        if earlier not in dag.dependencies[later]:
            dag.dependencies[later][earlier] = dag.depending[earlier][later] = _NO_FILES
            dag._n_until_ready[later] += 1
    dag.ready_jobs.clear()
    dag.update_ready()
