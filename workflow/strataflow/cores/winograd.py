"""3 x 3 convolution by Winograd's minimal filtering (Lavin and Gray 2016), which torch uses only on GPUs.

F(5 x 5, 3 x 3) makes 25 outputs with 49 multiplications, not 225. Everything here is a matrix product, so autograd
gives gradients with the same saving. Maps are laid out (row, column, tile, channel), to suit those products.
"""

from functools import cache

import torch
from torch import nn
from torch.nn import functional

_POINTS = (0, 1, -1, 2, -0.5, 0.5)  # and infinity. Small ones keep float32's error below 1e-5.
_WINDOW = len(_POINTS) + 1
_STRIDE = _WINDOW - 2


def _evaluation(terms: int) -> torch.Tensor:
    """(7, terms): from a polynomial's coefficients to its values at the points."""
    finite = torch.tensor(_POINTS, dtype=torch.float64)[:, None] ** torch.arange(terms)
    return torch.cat([finite, torch.eye(terms)[-1:]])


@cache
def _transforms(size: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Along one side of a map: to its windows' spectra, zero padding included (7 * windows, size), and back."""
    windows = -(-size // _STRIDE)
    pixels = torch.eye(windows * _STRIDE + 2, dtype=torch.float64)[:, 1 : size + 1]
    forth = torch.einsum("ip,wsi->pws", _evaluation(_WINDOW).inverse(), pixels.unfold(0, _WINDOW, _STRIDE))
    back = torch.einsum("po,wv->wopv", _evaluation(_STRIDE), torch.eye(windows, dtype=torch.float64))
    return forth.reshape(-1, size).float(), back.reshape(windows * _STRIDE, -1)[:size].float()


def _times(matrix: torch.Tensor, stack: torch.Tensor) -> torch.Tensor:
    return torch.bmm(matrix.expand(len(stack), -1, -1), stack)


class Convolution(nn.Module):
    """`relu(conv2d(maps, weight, bias, padding=1))` for square maps (size, size, n, channels)."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, trained: bool) -> None:
        super().__init__()
        self.kernel = nn.Parameter(weight.permute(3, 2, 1, 0).contiguous().clone(), trained)  # (x, y, in, out)
        self.bias = nn.Parameter(bias.clone(), trained)
        self._fixed_spectra = None if trained else self._spectra()

    def _spectra(self) -> torch.Tensor:
        both_sides = torch.kron(_evaluation(3), _evaluation(3)).to(self.kernel)
        return (both_sides @ self.kernel.view(9, -1)).view(-1, *self.kernel.shape[2:])

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        if maps.is_cuda:  # cuDNN does all this itself, and in reduced precision where the GPU has it
            with torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(including_emulation=False)):
                maps = functional.conv2d(maps.permute(2, 3, 0, 1), self.kernel.permute(3, 2, 1, 0), self.bias, 1, 1)
            return maps.permute(2, 3, 0, 1).float().relu()
        size, _, count, channels = maps.shape
        forth, back = _transforms(size)
        spectra = self._spectra() if self._fixed_spectra is None else self._fixed_spectra
        maps = _times(forth, maps.reshape(size, size, -1))
        maps = _times(forth, maps.view(size, _WINDOW, -1).transpose(0, 1))
        maps = torch.bmm(maps.view(_WINDOW**2, -1, channels), spectra)
        maps = _times(back, maps.view(_WINDOW, len(forth), -1))
        maps = _times(back, maps.transpose(0, 1).reshape(size, len(forth), -1))
        return (maps.view(size, size, count, -1) + self.bias).relu_()


def pooled(maps: torch.Tensor) -> torch.Tensor:
    """2 x 2 max pooling in the same layout."""
    size, _, count, channels = maps.shape
    as_one = maps.reshape(1, size, size, -1).permute(0, 3, 1, 2)  # channels-last, so nothing is copied
    return functional.max_pool2d(as_one, 2).permute(0, 2, 3, 1).view(size // 2, size // 2, count, channels)
