"""Where a model lies: its CRS and ground. Every table of points is read into that frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from strataflow.errors import InputError
from strataflow.sheets import sheets_of
from strataflow.structure.inputs.dem import drape, raster_crs
from strataflow.structure.inputs.maps import MAP_SUFFIXES, map_crs, projected, read_map
from strataflow.structure.inputs.rows import refuse, warn
from strataflow.structure.inputs.settings import InputSettings, Point
from strataflow.tables import Column, sound_rows

X = Column("x", aliases=("easting", "east", "utm_e", "utm_x", "utm_easting", "mga_e", "x_coord", "coord_x"))
Y = Column("y", aliases=("northing", "north", "utm_n", "utm_y", "utm_northing", "mga_n", "y_coord", "coord_y"))
Z = Column("z", aliases=("rl", "elevation", "elev", "altitude", "height", "z_coord", "coord_z"))
UNIT = Column(
    "unit",
    "text",
    (
        "formation",
        "unit_name",
        "strat_unit",
        "strat",
        "surface",
        "horizon",
        "contact",
        "fm",
        "lithology",
        "litho",
        "lith",
        "rock_type",
    ),
)
WEIGHT = Column("weight", required=False)


def optional(column: Column) -> Column:
    return replace(column, required=False)


def read_rows(
    path: Path, columns: Sequence[Column], mapping: Mapping[str, str] | None, problems: list[str]
) -> pd.DataFrame:
    """The sound rows of a table, each with its `file` and `row`. The other rows join the problems."""
    rows, found = sound_rows(path, sheets_of(path), columns, mapping)
    problems += found
    return rows.assign(file=str(path), row=rows.index).reset_index(drop=True)


@dataclass(frozen=True)
class Site:
    crs: str | None = None  # WKT of a projected CRS
    dem: Path | None = None
    crop: tuple[Point, Point] | None = None  # bounds beyond which the DEM need not reach

    @classmethod
    def of(cls, settings: InputSettings) -> "Site":
        """The CRS is the config's, or else the first projected one among the DEM and the maps."""
        crop = settings.bounds if settings.crop else None
        if settings.crs:
            if not (crs := projected(settings.crs)):
                raise InputError(f"crs: {settings.crs} is in degrees. Give a projected CRS, such as a UTM zone.")
            return cls(crs, settings.dem, crop)
        declared = [raster_crs(settings.dem)] if settings.dem else []
        declared += [map_crs(path) for path in settings.sources() if path.suffix.lower() in MAP_SUFFIXES]
        return cls(next(filter(None, (projected(crs) for crs in declared if crs)), None), settings.dem, crop)

    def read_points(
        self,
        path: Path,
        columns: Sequence[Column],
        mapping: Mapping[str, str] | None,
        problems: list[str],
        xyz: tuple[Column, Column, Column] = (X, Y, Z),
    ) -> pd.DataFrame:
        """The sound rows of a table or the vertices of a map, with x, y, z, `weight` and the other `columns`.

        `draped` is true where z came from the DEM. `trace` numbers a map's lines, and is -1 for points.
        """
        x, y, z = xyz
        if path.suffix.lower() in MAP_SUFFIXES:
            rows = read_map(path, [*columns, WEIGHT, optional(z)], mapping, self.crs, problems)
            stated = rows.get(z.name, pd.Series(np.nan, rows.index))
            # Map programs store points without height at 0.
            flat = (rows.height == 0).all() and (self.dem or stated.notna().any())
            rows["z"] = stated if flat else rows.height.fillna(stated)
        else:
            for axis in ("x", "y"):
                if (heading := (mapping or {}).get(axis, "")).casefold().startswith(("lon", "lat")):
                    raise InputError(f"{path}: '{heading}' is in degrees. Give projected coordinates, such as UTM.")
            rows = read_rows(path, [x, y, optional(z) if self.dem else z, *columns, WEIGHT], mapping, problems)
            rows = rows.assign(z=rows.get(z.name, np.nan), trace=-1)
        rows["draped"] = rows.z.isna()
        if self.dem and rows.draped.any():
            rows.loc[rows.draped, "z"] = drape(self.dem, self.crs, rows.loc[rows.draped, ["x", "y"]].to_numpy())
        if self.crop:
            (west, south, _), (east, north, _) = self.crop
            beyond = rows.z.isna() & ~(rows.x.between(west, east) & rows.y.between(south, north))
            warn(rows[beyond], "outside the bounds and without z, so left out")
            rows = rows[~beyond]
        cause = f"no z, and {self.dem} has no elevation there" if self.dem else "no z. A `dem` would give it."
        rows = refuse(rows, rows.z.isna(), cause, problems)
        rows = rows.assign(weight=rows.weight.fillna(1.0) if "weight" in rows else 1.0, hole=rows.get("hole", ""))
        return refuse(rows, rows.weight <= 0, "weight must be above 0", problems)
