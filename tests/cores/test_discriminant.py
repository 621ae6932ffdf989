import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from strataflow.cores.calibration import fit_temperature, least_familiar, likeness, log_softmax
from strataflow.cores.discriminant import discriminants, fit_discriminant, folds_of, tile_shares
from strataflow.cores.evaluation import scores, summary


def test_without_shrinkage_it_is_the_textbook_discriminant():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [100, 30, 60])
    inputs = (rng.normal(size=(190, 5)) + rng.normal(size=(3, 5))[labels]) @ rng.normal(size=(5, 5)) + 7
    ((weights, biases),) = discriminants(inputs, labels, np.arange(190), np.ones(5), (0.0,))
    textbook = LinearDiscriminantAnalysis("lsqr", priors=np.ones(3) / 3).fit(inputs, labels)
    assert np.allclose(np.exp(log_softmax(inputs @ weights + biases)), textbook.predict_proba(inputs))


@pytest.mark.parametrize("colour_shows", ["class", "well"])
def test_colour_is_kept_only_if_it_helps_on_other_wells(colour_shows):
    rng = np.random.default_rng(0)
    wells = np.repeat(np.arange(12), 30)
    labels = (wells + (rng.random(360) < 0.1)) % 2  # within the training set, a well all but gives the label away
    tints = rng.normal(size=(12, 12))[wells if colour_shows == "well" else labels]
    features = {"texture": rng.normal(size=(360, 20)) + 0.4 * labels[:, None], "colour": rng.normal(tints, 0.3)}
    arrays, choice = fit_discriminant(features, labels, wells, "auto")
    assert choice["colour"] == arrays["weights"][20:].any() == (colour_shows == "class")


def test_nine_tiles_of_one_well_count_three_times_as_much_as_one_tile():
    shares = tile_shares(np.repeat([0, 0, 1], [9, 1, 2]), np.repeat([0, 1, 1], [9, 1, 2]))
    assert np.allclose(shares, np.repeat([3 / 4 / 9, 1 / 4, 1 / 2], [9, 1, 2]))


def test_every_fold_leaves_every_class_to_train_on():
    labels, wells = np.repeat([0, 0, 1, 2], [5, 5, 6, 1]), np.repeat([0, 1, 2, 2], [5, 5, 6, 1])
    folds = folds_of(labels, wells)
    assert all(set(labels[folds != fold]) == {0, 1, 2} for fold in set(folds) - {-1})
    assert len(set(folds[:5])) == 1


def test_one_tile_a_class_is_learnt_without_certainty():
    inputs = np.random.default_rng(0).normal(size=(2, 100))
    arrays, choice = fit_discriminant(
        {"texture": inputs[:, :88], "colour": inputs[:, 88:]}, np.arange(2), np.zeros(2), "auto"
    )
    own = np.exp(log_softmax((inputs @ arrays["weights"] + arrays["biases"]) / choice["temperature"])).diagonal()
    assert ((own > 0.5) & (own < 0.8)).all()


def test_temperature_undoes_a_known_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (5000, 3))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    assert fit_temperature(7 * logits, labels)[0] == pytest.approx(7, rel=0.08)
    assert scores(labels, np.exp(log_softmax(logits)))["calibration_error"] < 0.03
    assert scores(labels, np.exp(log_softmax(7 * logits)))["calibration_error"] > 0.15


def test_about_one_in_a_hundred_tiles_of_a_like_well_is_unfamiliar():
    points = np.random.default_rng(0).normal(2, 1, (4000, 16))
    known, new = np.split(points / np.linalg.norm(points, axis=1, keepdims=True), 2)
    least = least_familiar(known, np.arange(2000) // 200)
    assert 0.002 < np.mean(likeness(new, known) < least) < 0.02
    assert (likeness(-new, known) < least).all()


def test_scores_over_seeds_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    classes = ["c", "a", "b"]
    labels, seeds = rng.choice(classes, 90, p=[0.6, 0.1, 0.3]), rng.dirichlet(np.ones(3), (4, 90))
    tiles = pd.DataFrame({"label": labels, "split": np.repeat(["train", "test"], [20, 70]), "grouped_by": "well"})
    figures = summary(tiles, classes, list(seeds))
    runs = [(labels[20:], np.take(classes, seed[20:].argmax(1))) for seed in seeds]
    for name, score in (("accuracy", metrics.accuracy_score), ("balanced_accuracy", metrics.balanced_accuracy_score)):
        expected = [score(*run) for run in runs]
        assert figures[name] == pytest.approx({"min": min(expected), "mean": np.mean(expected), "max": max(expected)})
    confusion = np.mean([metrics.confusion_matrix(*run, labels=classes) for run in runs], 0)
    assert np.allclose(figures["confusion"], confusion)
