"""Wells and depths from the names of photos, such as WELL_07_2403.0-2407.4m.jpg."""

import numpy as np
import pandas as pd

from strataflow.cores.images import pictures_in
from strataflow.cores.logs.settings import PhotoSettings
from strataflow.errors import InputError, listed
from strataflow.names import spelled_one_way

_DEPTH = r"\d+(?:[.,]\d+)?"
_NAME = rf"(?i)^(?P<well>.*?)[ _-]*(?<![\d.,])(?P<top>{_DEPTH}) *(?:m|ft)? *(?:[-–_]|_?to_?) *(?P<base>{_DEPTH})[ _]*(?P<unit>m|ft)?$"  # noqa: E501
_NAMED_BOX, _BARE_NUMBER = r"(?i)[ _-]*(?:box|tray)[ _(#-]*\d+\)?$", r"^(?P<stem>.*)[ _](?P<number>\d+)$"


def _count_boxes(stem: str, photos: pd.DataFrame) -> bool:
    """Whether the numbers after `stem` count the boxes of one well, and not wells."""
    photos = photos.sort_values("top")
    steps, spans = np.diff(photos.number.astype(float)), (photos.base - photos.top).to_numpy()
    gaps = photos.top.to_numpy()[1:] - photos.base.to_numpy()[:-1]
    adjoining, overlap = np.abs(gaps) <= spans.max() / 4, (gaps < -spans.max() / 4).any()
    runs_on = bool((adjoining & (steps == 1)).any())
    if photos.number.duplicated().any():  # a well's number repeats; so does a box's, if each core run starts again
        return runs_on and not overlap and not (adjoining & (steps == 0)).any()
    # Boxes are numbered down the hole. Where they skip uncored depths, only a stem such as 2049 is plainly a well.
    is_well = any(map(str.isdigit, stem))
    if len(photos) == 1:
        return is_well
    if runs_on or ((steps > 0).all() and (is_well or (not overlap and (gaps <= steps * spans.max()).all()))):
        return True
    raise InputError(
        f"{listed(photos.file)}: the number after '{stem}' could be a well's or a box's. Give each well a subfolder, "
        "set `name_pattern`, or list the photos in a table."
    )


def _wells_in(photos: pd.DataFrame) -> pd.Series:
    """What comes before the depths in each name, without the box's number."""
    wells = spelled_one_way(photos.well.str.replace(_NAMED_BOX, "", regex=True))
    numbered = photos.join(wells.str.extract(_BARE_NUMBER))[~photos.well.str.contains(_NAMED_BOX)]
    for stem, rows in numbered.groupby(spelled_one_way(numbered.stem.fillna(""))):
        if stem and _count_boxes(str(stem), rows):
            wells[rows.index] = stem
    return wells


def photos_by_name(settings: PhotoSettings) -> pd.DataFrame:
    """One row for each photo in the folder: path, file, origin, well, top, base and depth_unit."""
    folder, files = settings.photos, pictures_in(settings.photos)
    if not files:
        raise InputError(f"{folder}: no photos in this folder")
    table = pd.Series([file.stem for file in files], dtype=object).str.extract(settings.name_pattern or _NAME)
    table = table.reindex(columns=["well", "top", "base", "unit"]).astype(object).fillna("")
    depths = table[["top", "base"]].map(lambda text: pd.to_numeric(text.replace(",", "."), "coerce"))
    paths = [str(file) for file in files]
    photos = depths.assign(path=paths, file=paths, origin=paths, well=table.well, depth_unit=table.unit)
    if (unread := depths.isna().any(axis=1)).any():
        raise InputError(
            f"{listed(photos.file[unread])}: no depths in the name. Expected names such as WELL_2403.0-2407.4m.jpg. "
            "Set `name_pattern`, or list the photos in a table."
        )
    subfolders = pd.Series(["".join(file.relative_to(folder).parts[:-1][:1]) for file in files], dtype=object)
    if settings.name_pattern:
        wells = photos.well.mask(photos.well == "", subfolders)
    else:
        wells = subfolders.mask(subfolders == "", _wells_in(photos[subfolders == ""]))
    return photos.assign(well=spelled_one_way(wells.replace("", folder.resolve().name)))
