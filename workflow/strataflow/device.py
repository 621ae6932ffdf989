"""The one place that chooses where tensors live, and makes a run repeatable there."""

import os
from functools import cache

import torch

from strataflow.locks import claim_gpu, is_step


@cache
def training_device() -> torch.device:
    """CUDA when it is there, otherwise the CPU. Steps that run side by side each get a GPU of their own."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if is_step():
        # By UUID, as a scheduler shows every job its own GPU as number 0.
        gpus = [str(torch.cuda.get_device_properties(index).uuid) for index in range(torch.cuda.device_count())]
        torch.cuda.set_device(claim_gpu(gpus))
    return torch.device("cuda", torch.cuda.current_device())


def seed_everything(seed: int) -> None:
    """After this, the same calls give the same numbers on the same machine."""
    torch.manual_seed(seed)
    if torch.cuda.is_available():
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
