"""The whole state of a training run in one safetensors file, so that a killed run goes on where it was."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from strataflow.arrays import load_arrays, save_arrays
from strataflow.digests import SourceDigests, code_digest, digest_of
from strataflow.files import written_whole

if TYPE_CHECKING:  # a step that may do without torch can still name its checkpoint
    from torch import Tensor, nn, optim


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
        self, network: nn.Module, optimiser: optim.Optimizer, best: dict[str, Tensor], progress: Progress
    ) -> None:
        if time.monotonic() - self._written < self.seconds:
            return
        arrays = as_arrays(network.state_dict(), "network/") | as_arrays(best, "best/")
        for index, moments in optimiser.state_dict()["state"].items():
            arrays |= as_arrays(moments, f"{index}/")
        with written_whole(self.path) as partial:
            save_arrays(partial, arrays, {"key": self.key, "progress": asdict(progress)})
        self._written = time.monotonic()

    def restore(self, network: nn.Module, optimiser: optim.Optimizer) -> tuple[dict[str, Tensor], Progress]:
        """Load the network and the optimiser, and return the best weights and the progress so far."""
        import torch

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


@contextmanager
def checkpoint_for(output: Path, module: str, inputs: Sequence[Path], *settings: object) -> Iterator[Checkpoint]:
    """For the job that makes `output` from `inputs` with the code of `module`. It goes once the job is done."""
    digests = SourceDigests(output.with_suffix(".digests")).of(inputs)
    checkpoint = Checkpoint(
        Path(f"{output}.checkpoint"), digest_of([*digests, code_digest(module), *map(repr, settings)])
    )
    yield checkpoint
    checkpoint.path.unlink(missing_ok=True)
