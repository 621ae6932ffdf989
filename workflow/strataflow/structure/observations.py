"""Everything observed for one model, checked, in the user's coordinates."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from strataflow.arrays import load_arrays, save_arrays
from strataflow.files import write_json
from strataflow.structure.inputs.settings import FaultSettings
from strataflow.structure.stratigraphy import Stratigraphy

XYZ = ["x", "y", "z"]
VECTOR = ["vx", "vy", "vz"]

# Beyond x, y, z, every table has `weight` (1 by default: how sure the row is), `hole` ("" away from drill holes)
# and `source` (the file and row, for messages).
_COMMON = {"x": float, "y": float, "z": float, "weight": float, "hole": str, "source": str}
_DIRECTED: dict[str, type] = dict.fromkeys(VECTOR, float)
COLUMNS: dict[str, dict[str, type]] = {
    # `contact` and `unit` index the stratigraphy's contacts and units.
    "contacts": {"contact": int},
    "units": {"unit": int},
    # Unit normals. Where `polarised`, they point to younger rock, or into an intrusion; foliation has no polarity.
    "planes": {**_DIRECTED, "polarised": bool, "series": int},
    # Unit vectors at `angle` degrees to the younging direction: 90 for a line that lies in the bedding.
    "lines": {**_DIRECTED, "angle": float, "series": int},
    # Fold axes, which apply to all nodes. One row is a global plunge.
    "plunges": _DIRECTED,
    # `fault` indexes `fault_settings`. The vector is a unit normal of either sense, or NaN where no dip is known.
    "faults": {**_DIRECTED, "fault": int},
}


def table_of(kind: str, rows: pd.DataFrame | None = None) -> pd.DataFrame:
    """`rows` with exactly the columns of that kind of observation; an empty table without them."""
    columns = _COMMON | COLUMNS[kind]
    if rows is None:
        rows = pd.DataFrame(columns=list(columns))
    defaults = {name: value for name, value in {"weight": 1.0, "hole": "", "source": ""}.items() if name not in rows}
    return rows.assign(**defaults)[list(columns)].astype(columns).reset_index(drop=True)


@dataclass(frozen=True)
class Terrain:
    """Ground elevation on a grid that covers the bounds, with no gaps."""

    x: np.ndarray  # (columns,), rising
    y: np.ndarray  # (rows,), rising
    z: np.ndarray  # (rows, columns)

    def elevation(self, points: np.ndarray) -> np.ndarray:
        from scipy.interpolate import RegularGridInterpolator

        return RegularGridInterpolator((self.y, self.x), self.z, bounds_error=False, fill_value=None)(points[:, 1::-1])


@dataclass(frozen=True)
class Observations:
    """One table a kind of observation (see COLUMNS). All but the plunges and fault points lie within `bounds`."""

    stratigraphy: Stratigraphy
    bounds: np.ndarray  # (2, 3): the lowest and the highest corner
    contacts: pd.DataFrame = field(default_factory=lambda: table_of("contacts"))
    units: pd.DataFrame = field(default_factory=lambda: table_of("units"))
    planes: pd.DataFrame = field(default_factory=lambda: table_of("planes"))
    lines: pd.DataFrame = field(default_factory=lambda: table_of("lines"))
    plunges: pd.DataFrame = field(default_factory=lambda: table_of("plunges"))
    faults: pd.DataFrame = field(default_factory=lambda: table_of("faults"))
    fault_settings: dict[str, FaultSettings] = field(default_factory=dict)  # every fault, by name
    terrain: Terrain | None = None
    crs: str | None = None  # WKT

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for kind in COLUMNS:
            getattr(self, kind).to_parquet(folder / f"{kind}.parquet")
        save_arrays(folder / "terrain.safetensors", asdict(self.terrain) if self.terrain else {})
        faults = {name: fault.model_dump() for name, fault in self.fault_settings.items()}
        setting = {**asdict(self.stratigraphy), "bounds": self.bounds.tolist(), "faults": faults, "crs": self.crs}
        write_json(folder / "setting.json", setting)

    @classmethod
    def load(cls, folder: Path) -> "Observations":
        setting = json.loads((folder / "setting.json").read_bytes())
        terrain, _ = load_arrays(folder / "terrain.safetensors")
        return cls(
            TypeAdapter(Stratigraphy).validate_python(setting),
            np.array(setting["bounds"], float),
            **{kind: pd.read_parquet(folder / f"{kind}.parquet") for kind in COLUMNS},
            fault_settings={name: FaultSettings(**fault) for name, fault in setting["faults"].items()},
            terrain=Terrain(**terrain) if terrain else None,
            crs=setting["crs"],
        )
