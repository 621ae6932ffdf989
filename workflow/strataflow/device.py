"""The one place that chooses where tensors live, and makes a run repeatable there."""

import os
from functools import cache

import torch


@cache
def training_device() -> torch.device:
    """CUDA when it is there, otherwise the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def seed_everything(seed: int) -> None:
    """After this, the same calls give the same numbers on the same machine."""
    torch.manual_seed(seed)
    if torch.cuda.is_available():
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
