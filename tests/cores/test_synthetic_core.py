from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from strataflow.cores.synthetic import burrowed_core
from strataflow.cores.synthetic_tiles import write_labelled_tiles


@pytest.mark.parametrize("fraction", [0, 0.1, 0.6])
def test_the_stated_fraction_of_the_picture_is_disturbed(fraction):
    laminated, _ = burrowed_core(np.random.default_rng(1), 120, 480, 0)
    strip, burrowed = burrowed_core(np.random.default_rng(1), 120, 480, fraction)
    assert burrowed.mean() == pytest.approx(fraction, abs=0.03)
    change = np.abs(strip.astype(int) - laminated).max(2)
    assert change[~burrowed].mean() < 8  # only the grains differ
    assert not fraction or change[burrowed].mean() > 20


def test_burrows_stay_out_of_undisturbed_beds():
    _, burrowed = burrowed_core(np.random.default_rng(0), 100, 400, np.repeat([0, 0.5], [150, 250]))
    assert not burrowed[:150].any()
    assert burrowed[150:].mean() == pytest.approx(0.5, abs=0.04)


def test_the_example_is_what_the_generator_makes(tmp_path):
    write_labelled_tiles(tmp_path)
    example = pd.read_csv(Path(__file__).parents[2] / "data/tiles.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "tiles.csv"), example)
