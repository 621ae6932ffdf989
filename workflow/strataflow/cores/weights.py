"""Pretrained weights: where they come from, and which of them a backbone uses."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from strataflow.cores.settings import ClassifierSettings
from strataflow.digests import digest_of
from strataflow.errors import InputError

if TYPE_CHECKING:
    import numpy as np

# Each backbone's repository on Hugging Face, how the names of the tensors that it needs begin, and their size.
PRETRAINED = {
    "dinov2": (
        "timm/vit_small_patch14_dinov2.lvd142m",
        ("cls_token", "pos_embed", "patch_embed.", "blocks.", "norm."),
        22_056_192,
    ),
    "vgg16": ("timm/vgg16.tv_in1k", ("features.",), 14_714_688),
}


def hub_weights(backbone: str) -> Path:
    """The backbone's weights in Hugging Face's cache; they are downloaded only if they are not there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository = PRETRAINED[backbone][0]
    cached = try_to_load_from_cache(repository, "model.safetensors")
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, "model.safetensors"))
    except OSError as error:
        raise InputError(
            f"The weights of {backbone} could not be downloaded ({type(error).__name__}). Run once with a network, or "
            f"copy https://huggingface.co/{repository}/resolve/main/model.safetensors here and name it in `weights:`."
        ) from None


def backbone_of(settings: ClassifierSettings) -> str:
    """The backbone that the settings choose, or else the one that their trained `file` was made with."""
    if not settings.file:
        return settings.backbone
    from strataflow.arrays import load_arrays

    if not settings.file.is_file() or (backbone := load_arrays(settings.file)[1].get("backbone")) not in PRETRAINED:
        raise InputError(f"{settings.file}: no trained classifier there. Expected a classifier.safetensors.")
    return backbone


def read_weights(backbone: str, source: Path) -> "dict[str, np.ndarray]":
    """The tensors in `source` that `backbone` uses."""
    from safetensors import SafetensorError, safe_open

    repository, beginnings, parameters = PRETRAINED[backbone]
    try:
        with safe_open(source, "numpy") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys() if name.startswith(beginnings)}  # noqa: SIM118
    except SafetensorError:
        tensors = {}
    if sum(tensor.size for tensor in tensors.values()) != parameters:
        raise InputError(f"{source}: not the weights of {backbone}. Expected model.safetensors from {repository}.")
    return tensors


def copy_weights(backbone: str, local: Path | None, copy: Path) -> None:
    """Write the tensors that `backbone` uses, from a `local` file or else the hub, to `copy`."""
    from safetensors.numpy import save_file

    save_file(read_weights(backbone, local or hub_weights(backbone)), copy)


def weights_digest(backbone: str, source: Path) -> str:
    """The same for the same numbers, whichever file holds them."""
    return digest_of(
        hashlib.sha256(tensor.data).hexdigest() for _, tensor in sorted(read_weights(backbone, source).items())
    )
