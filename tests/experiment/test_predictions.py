from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

import toy
from patsynth_eval.significance import compare
from patsynth_experiment.predictions import (
    Predictions,
    load_predictions,
    paired_gain,
    patent_keys,
    save_predictions,
)

PATENTS = toy.patents(60)
TRUTH = toy.TAXONOMY.matrix(PATENTS)


def run(wrong, seeds=1):
    """Predictions that flip each true decision with the chance `wrong`."""
    flips = np.random.default_rng(round(100 * wrong)).random((seeds, *TRUTH.shape)) < wrong
    return Predictions(
        keys=patent_keys(PATENTS),
        families=np.arange(len(PATENTS)),
        labels=np.array(toy.TAXONOMY.ids),
        truth=TRUTH,
        scored=np.ones_like(TRUTH),
        predicted=TRUTH ^ flips,
        metric="micro_f1",
    )


def gain(a, b):
    return paired_gain(*a.shared_with(b), "micro_f1")


def test_two_runs_get_the_verdicts_own_test():
    a, b = run(0.3), run(0.1)
    assert gain(a, b) == compare(TRUTH, a.predicted, b.predicted, a.families)
    assert [gain(a, b).verdict, gain(b, a).verdict] == ["helped", "hurt"]
    assert (gain(a, a).gain_low, gain(a, a).gain_high) == (0, 0)


def test_only_shared_patents_labels_and_seeds_count_whatever_their_order():
    a, b = run(0.3, seeds=3), run(0.1)
    other = b.of_patents(range(59, 19, -1))
    other = replace(
        other,
        labels=np.array(["new", *other.labels[-2::-1]]),
        truth=other.truth[:, ::-1],
        predicted=other.predicted[..., ::-1],
    )
    before, after = (
        f1_score(TRUTH[20:50, :-1], each.predicted[0, 20:50, :-1], average="micro")
        for each in (a, b)
    )
    assert gain(a.of_patents(range(50)), other).gain == pytest.approx(after - before)


@pytest.mark.parametrize(
    "moved",
    [
        [replace(x, id=PATENTS[n - 1].id) for n, x in enumerate(PATENTS)],
        [replace(x, abstract="") for x in PATENTS],
    ],
    ids=["other row numbers", "titles alone"],
)
def test_a_patent_is_found_though_its_row_number_or_its_abstract_changed(moved):
    a = run(0.3)
    before, after = a.shared_with(replace(a, keys=patent_keys(moved)))
    assert len(after.truth) == len(PATENTS)
    assert np.array_equal(before.predicted, after.predicted)


def test_an_answer_that_one_run_could_not_score_counts_for_neither():
    b = run(0)
    scored = np.arange(TRUTH.shape[1]) > np.zeros((len(TRUTH), 1))
    a = replace(b, scored=scored, truth=TRUTH & scored, predicted=b.predicted & scored)
    assert gain(a, b).gain == 0


def test_arms_come_back_from_their_file(tmp_path):
    best = run(0.1)
    arms = {"best": best, "corpora.a": replace(best, predicted=run(0.3).predicted)}
    arms["ask"] = best.of_patents([3, 5])
    save_predictions(tmp_path / "kept.npz", arms)
    loaded = load_predictions(tmp_path / "kept.npz")
    np.testing.assert_equal(*({x: vars(arm) for x, arm in each.items()} for each in (loaded, arms)))
