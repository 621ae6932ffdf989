import math

import pytest
import torch
from strataflow.structure.losses import contact_loss, orientation_loss, unit_loss


def test_contact_loss_is_the_weighted_sum_of_squares():
    loss = contact_loss(torch.tensor([1.0, 0.0]), torch.tensor([0.5, -2.0]), torch.tensor([4.0, 0.5]))
    assert loss == pytest.approx(4 * 0.25 + 0.5 * 4)


@pytest.mark.parametrize(
    ("vector", "observed", "expected"),
    [((0, 0, 1), 0, 0), ((0, 0, -1), 0, 2), ((1, 0, 0), 90, 0), ((3, 0, -4), 90, 0.8), ((0, 3, 4), 60, 0.3)],
)
def test_orientation_loss_depends_on_angles_alone(vector, observed, expected):
    upwards = torch.tensor([[0.0, 0.0, 7.0]])
    loss = orientation_loss(upwards, torch.tensor([vector]).float(), math.cos(math.radians(observed)), 2.0)
    assert loss == pytest.approx(2 * expected, abs=1e-6)


def test_unit_loss_is_minus_the_log_of_the_observed_units_probability():
    logits = torch.tensor([[0.7, 0.2, 0.1], [0.25, 0.25, 0.5]]).log() + 3
    loss = unit_loss(logits, torch.tensor([1, 2]), torch.tensor([1.0, 3.0]))
    assert loss == pytest.approx(-math.log(0.2) - 3 * math.log(0.5))
