"""Train a classifier of either recipe from a bank of features. Test tiles take no part."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from strataflow.checkpoints import Checkpoint
from strataflow.cores.backbones import Features
from strataflow.cores.calibration import fit_temperature, least_familiar, looks
from strataflow.cores.classifier import Classifier
from strataflow.cores.discriminant import fit_discriminant
from strataflow.cores.settings import FineTuning
from strataflow.cores.weights import weights_digest
from strataflow.errors import listed

logger = logging.getLogger(__name__)

_MOST_KNOWN = 4096  # training tiles kept in the classifier, to tell which tiles are unfamiliar


def _classes(labels: pd.Series, stated: Sequence[str]) -> list[str]:
    if missing := [name for name in stated if name not in set(labels)]:
        logger.warning("No tile is labelled %s, so the classifier will never say so.", listed(missing))
    return [name for name in stated if name not in missing] + sorted(set(labels) - set(stated))


def train_classifier(
    tiles: pd.DataFrame,
    features: Features,
    weights: Path,
    *,
    backbone: str,
    head: FineTuning | str,
    classes: Sequence[str],
    tile_cm: float,
    demonstration: bool,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> tuple[Classifier, dict[str, Any]]:
    """The classifier, and a record of its training.

    `tiles` has label, split and group. `head` is how to fine-tune VGG-16, or else the discriminant's use of colour.
    """
    names = _classes(tiles.label, classes)
    labels = pd.Categorical(tiles.label, names).codes.astype(np.int64)
    splits, groups = tiles.split.to_numpy(str), tiles.group.to_numpy()
    rows = np.flatnonzero(splits == "train")
    record: dict[str, Any]
    if isinstance(head, FineTuning):
        from strataflow.cores.fine_tuning import fine_tune  # the default head does without torch

        arrays, logits, history = fine_tune(features["maps"], labels, splits, weights, head, seed, checkpoint)
        record = {"temperature": fit_temperature(logits, labels[splits == "validation"])[0], "losses": history}
    else:
        trained = {key: features[key][rows] for key in ("texture", "colour")}
        arrays, record = fit_discriminant(trained, labels[rows], groups[rows], head)
    known = np.random.default_rng(0).permutation(rows)[:_MOST_KNOWN]
    vectors = looks(features)[known]
    classifier = Classifier(
        classes=names,
        tile_cm=tile_cm,
        backbone=backbone,
        backbone_digest=weights_digest(backbone, weights),
        demonstration=demonstration,
        temperature=record["temperature"],
        least_familiar=least_familiar(vectors, groups[known]),
        arrays=arrays | {"known": vectors.astype(np.float16)},
        weights=weights,
    )
    return classifier, record
