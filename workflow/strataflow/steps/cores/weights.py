from pathlib import Path

from strataflow.cores.weights import copy_weights


def main(weights: Path, *, backbone: str, local: Path | None) -> None:
    copy_weights(backbone, local, weights)
