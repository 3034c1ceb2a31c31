import numpy as np
import pytest

from patsynth_core.arrays import unit_rows
from patsynth_core.documents import Picked
from patsynth_train.outliers import OutlierLearner
from patsynth_train.review import Candidates, pick
from patsynth_train.thresholds import recall_threshold

OURS, FOREIGN, UNSEEN = np.eye(3, 48, dtype=np.float32)


def around(centre, count, seed):
    noise = np.random.default_rng(seed).normal(0, 0.2, (count, len(centre)))
    return unit_rows(centre + noise).astype(np.float32)


def strangers(*others):
    patents = np.vstack([around(OURS, 500, 0), *others])
    everyone = np.ones(200, dtype=bool)
    export = OutlierLearner(patents, 200, np.array([OURS, UNSEEN]))
    return export.fit(everyone, ~everyone, np.arange(200), 0.02)


def test_a_clean_export_gets_no_gate_and_a_mixed_one_spares_a_named_field():
    assert strangers() is None
    found = strangers(around(FOREIGN, 200, 1), around(UNSEEN, 100, 2))
    ours, foreign, unseen = (
        found.marks(around(x, 1000, 3)).mean() for x in (OURS, FOREIGN, UNSEEN)
    )
    assert ours < 0.04
    assert foreign > 0.9
    assert unseen < 0.6


def test_picks_are_distinct_and_include_random_ones_and_those_marked_off_topic():
    vectors = np.vstack([around(OURS, 150, 0), around(UNSEEN, 50, 1)])
    candidates = Candidates(
        lots=np.arange(200),
        doubts=np.ones(200),
        likeliest=np.arange(200) // 50,
        sureness=np.arange(200) / 200,
        off_topic=np.arange(200) >= 150,
        embeddings=vectors.__getitem__,
    )
    picks = pick(candidates, 40, known=vectors[:1], fair=50, unseen=[2])
    assert [row for row, how in picks if how == Picked.RANDOM] == list(range(10))
    assert picks[0] == (149, Picked.DOUBT)
    assert sum(row >= 150 for row, _ in picks) == 3
    everything = pick(candidates, 999, known=vectors[:1], fair=0, unseen=[])
    assert sorted(row for row, _ in everything) == list(range(200))


def test_a_recall_threshold_is_the_lower_of_the_expected_and_the_seen():
    scores = np.array([0.9, 0.8, 0.2, 0.1])
    assert recall_threshold(scores, np.zeros(0), 0.8) == pytest.approx(0.8)
    assert recall_threshold(scores, np.zeros(0), 0.9) == pytest.approx(0.2)
    # A new one falls below the second lowest of 19 one time in ten.
    assert recall_threshold(scores, np.arange(1, 20) / 100, 0.9) == pytest.approx(0.02)
