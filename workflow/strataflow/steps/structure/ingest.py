from pathlib import Path

from strataflow.structure.inputs.reading import read_observations
from strataflow.structure.inputs.settings import InputSettings


def main(observations: Path, *, settings: InputSettings) -> None:
    read_observations(settings).save(observations)
