from pathlib import Path

import numpy as np

from strataflow.structure.inputs.settings import DrillholeSettings
from strataflow.structure.inputs.site import Site
from strataflow.structure.observations import Observations
from strataflow.structure.properties.samples import read_samples
from strataflow.structure.properties.settings import PropertySource

SAMPLES_IN_HEIGHT = 200  # a few to a cell


def main(
    observations: Path, *files: Path, source: PropertySource, drillholes: DrillholeSettings | None, dem: Path | None
) -> None:
    """`files` are a log's intervals, if the property comes from one, and then the samples to write."""
    observed, log = Observations.load(observations), files[0] if source.log else None
    spacing = float(np.ptp(observed.bounds[:, 2])) / SAMPLES_IN_HEIGHT
    read_samples(source, log, drillholes, Site(observed.crs, dem), spacing).to_parquet(files[-1])
