"""The whole state of a training run in one safetensors file, so that a killed run goes on where it was."""

import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from strataflow.arrays import load_arrays, save_arrays


@dataclass
class Progress:
    losses: list[dict[str, float]] = field(default_factory=list)  # one row an epoch
    best_epoch: int = 0  # by the validation loss; 0 without one


def as_arrays(tensors: dict[str, Tensor], prefix: str = "") -> dict[str, np.ndarray]:
    return {prefix + name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


@dataclass
class Checkpoint:
    """A file that is written every `seconds`. `key` names the job: a file that another job left is ignored."""

    path: Path
    key: str
    seconds: float = 30
    _written: float = field(default_factory=time.monotonic)

    def save_if_due(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, best: dict[str, Tensor], progress: Progress
    ) -> None:
        if time.monotonic() - self._written < self.seconds:
            return
        arrays = as_arrays(network.state_dict(), "network/") | as_arrays(best, "best/")
        for index, moments in optimiser.state_dict()["state"].items():
            arrays |= as_arrays(moments, f"{index}/")
        partial = self.path.with_suffix(".partial")
        save_arrays(partial, arrays, {"key": self.key, "progress": asdict(progress)})
        partial.replace(self.path)
        self._written = time.monotonic()

    def restore(self, network: nn.Module, optimiser: torch.optim.Optimizer) -> tuple[dict[str, Tensor], Progress]:
        """Load the network and the optimiser, and return the best weights and the progress so far."""
        if not self.path.exists():
            return {}, Progress()
        arrays, description = load_arrays(self.path)
        if description["key"] != self.key:
            return {}, Progress()
        groups: dict[str, dict[str, Tensor]] = {}
        for name, array in arrays.items():
            group, member = name.split("/")
            groups.setdefault(group, {})[member] = torch.tensor(array)
        network.load_state_dict(groups.pop("network"))
        best = groups.pop("best", {})
        moments = {int(index): group for index, group in groups.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        return best, Progress(**description["progress"])
