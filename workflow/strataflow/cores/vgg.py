"""VGG-16's first four blocks, which Ayranci et al. (2021) keep frozen."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional
from torchvision.models.vgg import cfgs, make_layers
from torchvision.transforms.functional import normalize

from strataflow.cores.winograd import Convolution, pooled
from strataflow.device import training_device

# One cell of block 4's map. Shifts of up to 10% (22 px), rounded to whole cells, are -16, 0 or 16 px.
MARGIN_PX = 16
FROZEN_LAYERS = 24


def convolutional_layers(weights: Path) -> nn.Sequential:
    """All five blocks as torchvision builds them, with ImageNet's weights."""
    with torch.device("meta"):
        layers = make_layers(cfgs["D"])
    state = {name.removeprefix("features."): tensor for name, tensor in load_file(weights).items()}
    layers.load_state_dict({name: state[name] for name in layers.state_dict()}, assign=True)
    return layers


def with_margin(tiles: np.ndarray, margin_px: int) -> torch.Tensor:
    """Tiles as VGG's input (n, 3, 224 + 2 * margin, same), with their edge pixels repeated into the margin."""
    pictures = normalize(torch.tensor(tiles).permute(0, 3, 1, 2) / 255, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    return functional.pad(pictures, [margin_px] * 4, "replicate")


class Trunk:
    def __init__(self, weights: Path) -> None:
        self.device = training_device()
        layers = convolutional_layers(weights)[:FROZEN_LAYERS].to(self.device)
        # Winograd's transforms pay for themselves only in blocks 3 and 4, where maps are small and deep.
        self.shallow = nn.Sequential(*list(layers)[:10]).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.deep = [
            Convolution(**layer.state_dict(), trained=False) if isinstance(layer, nn.Conv2d) else pooled
            for layer in list(layers)[10:]
            if not isinstance(layer, nn.ReLU)
        ]

    @torch.no_grad()
    def describe(self, tiles: np.ndarray) -> dict[str, np.ndarray]:
        """Block 4's "maps" (n, 16, 16, 512) of the tiles with a margin: each 14 x 14 crop is one shifted view."""
        pictures = with_margin(tiles, MARGIN_PX).to(self.device, memory_format=torch.channels_last)
        # One at a time, since block 1's maps for several tiles are too large for the allocator to reuse.
        maps = torch.cat([self.shallow(picture) for picture in pictures.split(1)]).permute(2, 3, 0, 1)
        for layer in self.deep:
            maps = layer(maps)
        embedding = functional.normalize(maps.mean((0, 1)))
        return {"embedding": embedding.cpu().numpy(), "maps": maps.permute(2, 0, 1, 3).half().cpu().numpy()}
