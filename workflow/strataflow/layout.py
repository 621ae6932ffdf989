"""Where things are: in a project, and in the installed package."""

from pathlib import Path

WORK = Path("work")
RESULTS = Path("results")
DIGESTS = WORK / "digests.json"  # of users' files

# Snakemake forgets every job's parameters when .snakemake/ is deleted. This file is then made anew, and as an input
# of each rule that starts a chain, it makes the chain run again.
MEMORY = Path(".snakemake/strataflow")

_PACKAGE = Path(__file__).parent
# The folder that holds workflow/, config/ and data/: a copy inside the wheel, or else the checkout itself.
BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = BUNDLE / "workflow/Snakefile"
