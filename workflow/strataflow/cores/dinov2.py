"""DINOv2-small (Oquab et al. 2024), frozen, on contrast-normalised grey."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from strataflow.cores.tiles import TILE_PX
from strataflow.device import training_device

_WIDTH, _HEADS, _DEPTH, _PATCH_PX = 384, 6, 12, 14
_GRID = TILE_PX // _PATCH_PX


def _layer(weights: dict[str, torch.Tensor], number: int) -> nn.Module:
    """One block as torch's own layer, which spares every job the seconds that importing timm takes."""
    layer = nn.TransformerEncoderLayer(
        _WIDTH, _HEADS, 4 * _WIDTH, 0.0, "gelu", 1e-6, batch_first=True, norm_first=True, device="meta"
    )
    state: dict[str, torch.Tensor] = {}
    for ours, theirs, scale in (
        ("norm1.", "norm1", None),
        ("self_attn.in_proj_", "attn.qkv", None),
        ("self_attn.out_proj.", "attn.proj", "ls1"),
        ("norm2.", "norm2", None),
        ("linear1.", "mlp.fc1", None),
        ("linear2.", "mlp.fc2", "ls2"),
    ):
        weight, bias = (weights[f"blocks.{number}.{theirs}.{part}"] for part in ("weight", "bias"))
        if scale:  # a LayerScale folds into the linear map before it
            gamma = weights[f"blocks.{number}.{scale}.gamma"]
            weight, bias = weight * gamma[:, None], bias * gamma
        state |= {f"{ours}weight": weight, f"{ours}bias": bias}
    layer.load_state_dict(state, assign=True)
    return layer.eval()


class Transformer:
    def __init__(self, weights: Path, device: torch.device) -> None:
        self.weights = load_file(weights, str(device))
        self.layers = [_layer(self.weights, number) for number in range(_DEPTH)]
        first, places = self.weights["pos_embed"][:, :1], self.weights["pos_embed"][:, 1:]
        side = round(places.shape[1] ** 0.5)
        places = places.mT.unflatten(2, (side, side))
        self.places = functional.interpolate(places, _GRID, mode="bicubic", antialias=True)
        self.first = first + self.weights["cls_token"]

    @torch.inference_mode()
    def tokens(self, pictures: torch.Tensor, depths: tuple[int, ...] = (_DEPTH,)) -> list[torch.Tensor]:
        """Normalised pictures (n, 3, 224, 224) to tokens (n, 1 + 16 * 16, 384) after each of `depths` blocks."""
        weights = self.weights
        patches = functional.conv2d(
            pictures, weights["patch_embed.proj.weight"], weights["patch_embed.proj.bias"], _PATCH_PX
        )
        tokens = torch.cat([self.first.expand(len(pictures), -1, -1), (patches + self.places).flatten(2).mT], 1)
        taken = []
        for depth, layer in enumerate(self.layers[: max(depths)], 1):
            tokens = layer(tokens)
            if depth in depths:
                taken.append(
                    functional.layer_norm(tokens, [_WIDTH], weights["norm.weight"], weights["norm.bias"], 1e-6)
                )
        return taken


def normalised_grey(tiles: torch.Tensor) -> torch.Tensor:
    """Tiles (n, h, w, 3) as grey (n, 3, h, w) of one brightness and contrast, which removes a well's colour cast."""
    grey = tiles.float() @ torch.tensor([0.299, 0.587, 0.114], device=tiles.device)
    spread, mean = torch.std_mean(grey, (1, 2), keepdim=True)
    # Two grey levels keep the noise in a blank tile from being stretched into texture.
    return ((grey - mean) / (spread + 2)).clamp(-2.5, 2.5)[:, None].expand(-1, 3, -1, -1)


def colour_of(tiles: torch.Tensor) -> torch.Tensor:
    """(n, 12): the low, middle and high values, and the spread, of log lightness, redness and yellowness."""
    red, green, blue = (tiles[:, ::4, ::4].flatten(1, 2) + 8.0).log().unbind(2)
    channels = torch.stack([(red + green + blue) / 3, red - green, green - blue], 1)
    low, middle, high = channels.quantile(torch.tensor([0.1, 0.5, 0.9], device=tiles.device), dim=2)
    return torch.cat([low, middle, high, (high - low + 0.01).log()], 1)


class Dinov2:
    def __init__(self, weights: Path) -> None:
        self.device = training_device()
        self.transformer = Transformer(weights, self.device)
        # A tile's rim shows the box and the core's curved edge, so it counts for less.
        taper = torch.sin((torch.arange(_GRID, device=self.device) + 0.5) * torch.pi / _GRID)
        self.window = taper[:, None] * taper / taper.sum() ** 2

    def describe(self, tiles: np.ndarray) -> dict[str, np.ndarray]:
        """A tile's "texture" (n, 768) is the mean patch token of blocks 9 and 12; "cells" is the same, 6 x 6."""
        pixels = torch.tensor(tiles, device=self.device)
        middle, last = self.transformer.tokens(normalised_grey(pixels), (9, _DEPTH))
        patches = torch.cat([middle, last], 2)[:, 1:].mT.unflatten(2, (_GRID, _GRID))
        features = {
            "embedding": functional.normalize(torch.cat([last[:, 0], last[:, 1:].mean(1)], 1)),
            "texture": (patches * self.window).sum((2, 3)),
            "cells": functional.adaptive_avg_pool2d(patches, 6).permute(0, 2, 3, 1).half(),
            "colour": colour_of(pixels),
        }
        return {key: tensor.cpu().numpy() for key, tensor in features.items()}
