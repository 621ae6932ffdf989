import shutil
from pathlib import Path

from strataflow.cores.classifier import load_classifier


def main(weights: Path, trained: Path, kept: Path) -> None:
    """Adopt a trained classifier, once it is known to fit the backbone's weights."""
    load_classifier(trained, weights)
    shutil.copyfile(trained, kept)
