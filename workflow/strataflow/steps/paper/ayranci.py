import json
from pathlib import Path

from strataflow.cores.figures import draw_confusion
from strataflow.cores.settings import SCHEMES
from strataflow.paper.ayranci import confusion_table, experiment_table
from strataflow.paper.runs import RECIPES
from strataflow.paper.tables import write_table


def main(*files: Path, stand_in: bool, seeds: int) -> None:
    """`files` are the metrics of each scheme and recipe, and then the folder to fill."""
    paths, folder = iter(files), files[-1]
    metrics = {scheme: {recipe: json.loads(next(paths).read_bytes()) for recipe in RECIPES} for scheme in SCHEMES}
    data = "Synthetic core stands in for the paper's images." if stand_in else "The images are those of this project."
    data += f" Published counts are of the best run in ten; ours are means of {seeds} seeds."
    for number, (scheme, classes) in enumerate(SCHEMES.items(), 1):
        title = f"Ayranci, Table {number}: {', '.join(classes)}."
        write_table(experiment_table(scheme, metrics[scheme]), folder / f"table{number}", title, data)
    write_table(confusion_table(metrics["three_class"]), folder / "confusion", "Ayranci, Fig. 5: confusion.", data)
    for recipe, figures in metrics["three_class"].items():
        draw_confusion(figures, folder / f"confusion_{recipe}.png")
