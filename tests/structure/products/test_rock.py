import numpy as np
import pytest
from scipy.stats import norm
from strataflow.structure.products.rock import Rock
from strataflow.structure.stratigraphy import Stratigraphy

ORDER = Stratigraphy.of(list("IABCDEF"), unconformities=["B"], onlaps=["D"], intrusions=["I"])


def rock_of(levels, **values):
    count = len(levels)
    return Rock(ORDER, {"levels": levels, "inside": np.ones(count, bool), "logits": np.zeros((count, 7))} | values)


def test_claims_give_the_stratigraphy_s_units():
    levels = np.random.default_rng(0).normal(-0.5, 1, (2000, 6))
    assert set(rock_of(levels).units) == set(range(7))
    assert (rock_of(levels).units == ORDER.unit_at(levels)).all()


def test_probabilities_are_those_of_moving_every_contact_by_its_spread():
    rng = np.random.default_rng(0)
    levels, spreads, slopes = rng.normal(-1, 1, (50, 6)), rng.uniform(0.5, 2, (50, 6)), rng.uniform(0.5, 2, (50, 6))
    drawn = [ORDER.unit_at(levels + shift * spreads * slopes) for shift in norm.ppf((np.arange(1000) + 0.5) / 1000)]
    rock = rock_of(levels, spreads=spreads, slopes=slopes)
    assert rock.probabilities == pytest.approx(np.eye(7)[drawn].mean(axis=0), abs=2e-3)


def test_entropy_is_one_bit_on_a_contact_and_none_far_from_it(model, beds):
    assert model.rock_at(beds.low + np.array([[100, 50, 70], [100, 50, 10]])).entropy == pytest.approx([1, 0], abs=1e-6)


def test_without_levels_the_likeliest_unit_wins():
    chances = np.random.default_rng(0).dirichlet(np.ones(7), 500)
    assert (rock_of(np.full((500, 6), np.nan), logits=np.log(chances)).units == chances.argmax(axis=1)).all()
