"""The layer: Eq. 4's Gaussian mixture with a full covariance, on edges from observed nodes to every node."""

from typing import Any

import torch
from torch import Tensor

RATIO = 6**0.5  # between the widths of one Gaussian and the next, which is thus its sixth power: cheaper than exp


class _Mixture(torch.autograd.Function):
    """The sum over k of shares[k] * exp(-|a - b|² RATIO^2k / 2). By hand, as autograd takes three times as long."""

    @staticmethod
    def forward(context: Any, a: Tensor, b: Tensor, shares: Tensor) -> Tensor:
        left = torch.column_stack([a, -(a * a).sum(1) / 2, a.new_ones(len(a))])
        right = torch.column_stack([b, b.new_ones(len(b)), -(b * b).sum(1) / 2])
        # The floors keep clear of subnormal numbers, which are slow.
        kept = [(left @ right.T).clamp_(min=-100).exp_()]
        total = kept[0] * shares[0]
        for share in shares.tolist()[1:]:
            if any(context.needs_input_grad):
                kept.append(kept[-1].clone())
            total.add_(kept[-1].clamp_(min=1e-40).pow_(3).square_(), alpha=share)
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
