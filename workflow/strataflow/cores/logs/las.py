"""A well's log as LAS 2.0."""

from pathlib import Path

import lasio
import numpy as np
import pandas as pd

from strataflow.cores.logs.intervals import classes_in, probability_columns


def _one_line(text: str) -> str:
    return " ".join(text.split())


def write_las(path: Path, well: str, log: pd.DataFrame, span: tuple[float, float], step: float, unit: str) -> None:
    """Sample `log` at every multiple of `step` in `span`. Depths are in `unit`, and gaps are NULL.

    A depth on the boundary of two intervals belongs to the lower.
    """
    first = int(np.ceil(round(span[0] / step, 6)))
    depths = (np.arange(first, max(int(round(span[1] / step, 6)), first) + 1) * step).round(6)
    classes = classes_in(log)
    log = log[log["class"] != ""]
    readings = np.column_stack(
        [log["class"].map(classes.index), log[probability_columns(log)], log.source == "person", log.unfamiliar]
    ).astype(float)
    rows = np.searchsorted(log.top, depths, side="right") - 1
    inside = depths < np.append(log.base, -np.inf)[rows]
    curves = np.vstack([readings, np.full(len(classes) + 3, np.nan)])[np.where(inside, rows, -1)].T

    las = lasio.LASFile()
    del las.version["DLM"]  # an item of LAS 3.0
    las.well["WELL"].value, las.well["NULL"].value = _one_line(well), -999.25
    las.append_curve("DEPT", depths, unit.upper(), "Depth along hole")
    headings = [("CLASS", "Class, numbered as in the parameters")]
    headings += [(f"P{number}", f"Probability of class {number}") for number in range(len(classes))]
    headings += [("PERSON", "1 if a person gave the class"), ("UNFAM", "1 if unlike any tile in training")]
    for (mnemonic, meaning), curve in zip(headings, curves, strict=True):
        las.append_curve(mnemonic, curve, descr=meaning)
    for number, name in enumerate(classes):
        value = _one_line(name).replace(":", ";")  # readers disagree on which colon ends a parameter
        las.params.append(lasio.HeaderItem(f"CLASS{number}", value=value, descr=f"Name of class {number}"))
    with path.open("w", encoding="utf-8") as file:
        las.write(file, version=2.0, STRT=depths[0], STOP=depths[-1], STEP=step, fmt="%.4f", column_fmt={0: "%.6f"})
