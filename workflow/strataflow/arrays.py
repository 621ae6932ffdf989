"""Store named arrays with a JSON description, as safetensors: opening one never runs code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from strataflow.errors import InputError

FORMAT = 1


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray], description: Mapping[str, Any] | None = None) -> None:
    # One metadata key, because safetensors orders several differently from run to run.
    header = json.dumps({"format": FORMAT, **(description or {})})
    path.write_bytes(
        save({name: np.asarray(array, order="C") for name, array in arrays.items()}, {"strataflow": header})
    )


def load_arrays(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays and the description that `save_arrays` was given."""
    try:
        with safe_open(path, "numpy") as file:
            description = json.loads((file.metadata() or {})["strataflow"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError):
        raise InputError(f"{path}: not a file that strataflow wrote") from None
    if (version := description.pop("format")) > FORMAT:
        raise InputError(f"{path}: format {version} is from a newer strataflow; this one reads up to {FORMAT}")
    return arrays, description
