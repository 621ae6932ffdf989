"""The layer: Eq. 4's Gaussian mixture with a full covariance, on edges from observed nodes to every node."""

from typing import Any

import torch
from torch import Tensor

RATIO = 2.5  # between the widths of one Gaussian and the next


def _gaussians(squared: Tensor, scale: int) -> Tensor:
    # The floor keeps clear of subnormal numbers, which are slow.
    return (squared * (-0.5 * RATIO ** (2 * scale))).clamp_(min=-60).exp_()


class _Mixture(torch.autograd.Function):
    """The sum over k of shares[k] * exp(-|a - b|² RATIO^2k / 2). By hand, as autograd takes three times as long."""

    @staticmethod
    def forward(context: Any, a: Tensor, b: Tensor, shares: Tensor) -> Tensor:
        squared = torch.addmm((a * a).sum(1, keepdim=True) + (b * b).sum(1), a, b.T, alpha=-2)
        total, kept = torch.zeros_like(squared), []
        for scale, share in enumerate(shares.tolist()):
            gaussians = _gaussians(squared, scale)
            total.add_(gaussians, alpha=share)
            if any(context.needs_input_grad):
                kept.append(gaussians)
        context.save_for_backward(a, b, shares, *kept)
        return total

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor, Tensor, Tensor]:  # type: ignore[override]
        a, b, shares, *kept = context.saved_tensors
        upstream, rate = upstream.contiguous(), torch.zeros_like(kept[0])
        for scale, (share, gaussians) in enumerate(zip(shares.tolist(), kept, strict=True)):
            rate.add_(gaussians, alpha=-share * RATIO ** (2 * scale))
        rate *= upstream
        by_share = torch.stack([upstream.ravel() @ gaussians.ravel() for gaussians in kept])
        return a * rate.sum(1)[:, None] - rate @ b, b * rate.sum(0)[:, None] - rate.T @ a, by_share


def gaussian_mixture(a: Tensor, b: Tensor, shares: Tensor) -> Tensor:
    return _Mixture.apply(a, b, shares)
