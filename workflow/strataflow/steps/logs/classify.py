from pathlib import Path

from strataflow.cores.classifier import load_classifier
from strataflow.cores.logs.calls import call_boxes
from strataflow.cores.logs.records import Box, read_records
from strataflow.cores.weights import weights_digest


def main(boxes: Path, weights: Path, *files: Path, tile_cm: float) -> None:
    """`files` are the classifier, if there is one yet, and then the table of calls to write."""
    *trained, calls = files
    classifier = load_classifier(trained[0], weights) if trained else None
    digest = classifier.backbone_digest if classifier else weights_digest("dinov2", weights)
    tile_cm = classifier.tile_cm if classifier else tile_cm
    table = call_boxes(read_records(Box, boxes), tile_cm, weights, digest, classifier)
    table.assign(demonstration=bool(classifier and classifier.demonstration)).to_parquet(calls)
