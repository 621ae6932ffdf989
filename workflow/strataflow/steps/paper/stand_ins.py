from pathlib import Path

from strataflow.cores.synthetic_tiles import write_labelled_tiles
from strataflow.paper.runs import SITES
from strataflow.paper.stand_ins import write_stand_in


def main(folder: Path) -> None:
    for case in SITES:
        write_stand_in(folder / case, case)
    write_labelled_tiles(folder / "cores", wells=5, per_class=4, seed=1)
