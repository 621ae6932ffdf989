import json
from pathlib import Path

import pandas as pd

from strataflow.cores.figures import draw_confusion, draw_mistakes
from strataflow.cores.tiles import open_pixels


def main(calls: Path, metrics: Path, pixels: Path, confusion: Path, mistakes: Path) -> None:
    figures = json.loads(metrics.read_bytes())
    draw_confusion(figures, confusion)
    draw_mistakes(pd.read_parquet(calls), open_pixels(pixels), figures, mistakes)
