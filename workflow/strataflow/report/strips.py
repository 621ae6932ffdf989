"""A well's CSV as a strip of coloured intervals."""

import csv
from dataclasses import dataclass
from pathlib import Path

from strataflow.cores.logs.palette import class_colours


@dataclass(frozen=True)
class Strip:
    intervals: list[tuple[float, float, str]]  # top, base and class, from the top down
    colours: dict[str, str]
    depth_unit: str

    @classmethod
    def read(cls, path: Path) -> "Strip | None":
        """Touching intervals of one class become one. None if the log is empty."""
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        if not rows:
            return None
        intervals: list[tuple[float, float, str]] = []
        for top, base, name in sorted((float(row["top"]), float(row["base"]), row["class"]) for row in rows):
            continues = intervals and intervals[-1][1:] == (top, name)
            intervals.append((intervals.pop()[0] if continues else top, base, name))
        # The probabilities' columns give the order of classes that the well's PDF has.
        names = [heading.removeprefix("p_") for heading in rows[0] if heading.startswith("p_")]
        colours = class_colours(list(dict.fromkeys([*names, *(name for *_, name in intervals if name)])))
        return cls(intervals, colours, rows[0].get("depth_unit", ""))
