"""The losses of Hillier et al. (2021). Each is a sum over observations, which `weights` (rows,) scale one by one."""

import torch
from torch import Tensor


def contact_loss(field: Tensor, iso_values: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    """Eq. 7: `field` (rows,) at the contacts should equal their `iso_values`."""
    return (weights * (field - iso_values) ** 2).sum()


def orientation_loss(
    gradients: Tensor, vectors: Tensor, cosines: Tensor | float, weights: Tensor | float = 1.0
) -> Tensor:
    """Eq. 10 and 11: the field's `gradients` (rows, 3) should make angles with these `cosines` to `vectors` (rows, 3).

    A cosine of 1 gives the loss of normals (Eq. 12), and 0 that of tangents (Eq. 13).
    """
    return (weights * (cosines - torch.cosine_similarity(gradients, vectors, dim=-1)).abs()).sum()


def unit_loss(logits: Tensor, units: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    """Eq. 15 and 16: the cross-entropy of `logits` (rows, units) against the observed `units` (rows,)."""
    return (weights * torch.nn.functional.cross_entropy(logits, units, reduction="none")).sum()
