import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from strataflow.cores.settings import SplitSettings
from strataflow.cores.splits import duplicates, split_tiles
from strataflow.cores.synthetic_tiles import labelled_tiles
from strataflow.errors import InputError


def split(labels, wells="", given="", copies=None, files=None, **settings):
    rows = np.arange(len(labels))
    tiles = pd.DataFrame({"label": labels, "well": wells, "split": given, "file": rows if files is None else files})
    return split_tiles(tiles.assign(path=rows), rows if copies is None else copies, SplitSettings(**settings))


@pytest.mark.parametrize("seed", range(5))
def test_no_well_or_copy_straddles_a_split(seed):
    rng = np.random.default_rng(seed)
    copies = np.r_[0, 0, np.arange(2, 400)]
    wells = np.r_[0, 1, rng.integers(15, size=398)].astype(str)
    tiles = split(rng.choice(list("abc"), 400, p=[0.6, 0.1, 0.3]), wells, copies=copies, seed=seed)
    assert tiles.groupby("well").split.nunique().max() == 1
    assert tiles.split[0] == tiles.split[1]
    shares = pd.crosstab(tiles.label, tiles.split, normalize="index")
    assert np.allclose(shares[["train", "validation", "test"]], [0.64, 0.16, 0.2], atol=0.08)


def test_the_random_split_gives_the_papers_test_set():
    tiles = split(np.repeat(["BI 0", "BI 1-2", "BI 3-6"], [530, 360, 413]), "one well", by="random")
    assert tiles.label[tiles.split == "test"].value_counts(sort=False).tolist() == [106, 72, 83]


def test_a_class_from_one_well_is_never_held_out():
    tiles = split(list("aaaabbab"), list("11112345"), test=0.5)
    assert set(tiles.label[tiles.split == "train"]) == {"a", "b"}


def test_one_well_is_split_by_photo():
    tiles = split(list("ab") * 20, "A", files=np.arange(40) // 4)
    assert tiles.groupby("file").split.nunique().max() == 1
    assert set(tiles.grouped_by) == {"photo"} and (tiles.split == "test").sum() == 8


def test_a_split_column_is_kept_and_validation_comes_out_of_training():
    given = np.repeat(["test", "", "train"], [4, 2, 30])
    tiles = split(list("ab") * 18, (np.arange(36) // 6).astype(str), given)
    assert tiles.split[:6].tolist() == ["test"] * 6
    assert tiles.split[6:].value_counts().to_dict() == {"train": 24, "validation": 6}


def test_a_split_column_that_leaks_or_starves_a_class_is_named(caplog):
    split(list("abab"), list("1122"), ["train", "train", "train", "test"])
    assert "flatters the score" in caplog.text
    with pytest.raises(InputError, match="No tile of c is left"):
        split(list("abc"), list("123"), ["train", "train", "test"])


def test_a_tile_saved_again_is_a_copy_and_its_neighbours_are_not():
    _, tiles = labelled_tiles(1, 3)
    saved = io.BytesIO()
    Image.fromarray(tiles[1]).save(saved, "JPEG", quality=80)
    numbers = duplicates([*tiles, np.asarray(Image.open(saved))])
    assert numbers[-1] == numbers[1] and len(set(numbers)) == len(tiles)


def test_a_well_typed_in_two_ways_stays_on_one_side():
    wells = np.array([[f"Well {number}", f"WELL\xa0{number}"] for number in range(10)]).ravel()
    tiles = split(list("ab") * 10, wells, test=0.5)
    assert (tiles.split[::2].to_numpy() == tiles.split[1::2].to_numpy()).all()
