"""Pretrained weights: where they come from, and which of them a backbone uses."""

from pathlib import Path

from strataflow.cores.settings import ClassifierSettings
from strataflow.errors import InputError

# Each backbone's repository on Hugging Face, and how the names of the tensors that it needs begin.
PRETRAINED = {
    "dinov2": ("timm/vit_small_patch14_dinov2.lvd142m", ("cls_token", "pos_embed", "patch_embed.", "blocks.", "norm.")),
    "vgg16": ("timm/vgg16.tv_in1k", ("features.",)),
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
    from strataflow.cores.classifier import load_classifier

    return load_classifier(settings.file).backbone


def copy_weights(backbone: str, local: Path | None, copy: Path) -> None:
    """Write the tensors that `backbone` uses, from a `local` file or else the hub, to `copy`."""
    from safetensors import SafetensorError, safe_open
    from safetensors.numpy import save_file

    repository, beginnings = PRETRAINED[backbone]
    source = local or hub_weights(backbone)
    try:
        with safe_open(source, "numpy") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys() if name.startswith(beginnings)}  # noqa: SIM118
    except SafetensorError:
        tensors = {}
    if not all(any(name.startswith(beginning) for name in tensors) for beginning in beginnings):
        raise InputError(f"{source}: not the weights of {backbone}. Expected model.safetensors from {repository}.")
    save_file(tensors, copy)
