import math
import tracemalloc

import ir_measures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from patsynth_retrieval import ranking
from patsynth_retrieval.changes import Change, least_safe
from patsynth_retrieval.metrics import CUTOFFS, DEPTH, score
from patsynth_retrieval.ranking import NO_HIT, search
from patsynth_retrieval.relevance import graded, label_overlap
from patsynth_retrieval.retrievers import bm25, dense
from patsynth_retrieval.settings import RelevanceSettings

SEEDS = st.integers(0, 10_000)


@pytest.fixture(scope="module", params=[(3, 7), (4, 64)], ids=["narrow tiles", "wide tiles"])
def small_tiles(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "QUERIES_AT_ONCE", request.param[0])
        patch.setattr(ranking, "DOCUMENTS_AT_ONCE", request.param[1])
        yield


def none_barred(documents, queries):
    return sparse.csr_matrix((documents, queries))


def by_trec_eval(scores, grades, index, judged, barred):
    """trec_eval breaks a tie for the later name, so the names run backward."""

    def table(values, documents):
        return {
            str(query): {f"{999 - each}": row[each].item() for each in documents if not bar[each]}
            for query, (row, bar) in enumerate(zip(values, barred, strict=True))
        }

    run, qrels = table(scores, index), table(grades, judged)
    names = {ir_measures.nDCG @ k: f"ndcg{k}" for k in CUTOFFS}
    names |= {ir_measures.R @ k: f"recall{k}" for k in CUTOFFS} | {ir_measures.RR: "rr"}
    found = {name: np.zeros(len(scores)) for name in names.values()}
    for each in ir_measures.pytrec_eval.iter_calc(list(names), qrels, run):
        found[names[each.measure]][int(each.query_id)] = each.value
    reciprocal = found.pop("rr")
    return found | {f"mrr{k}": np.where(reciprocal >= 1 / k, reciprocal, 0) for k in CUTOFFS}


@given(
    SEEDS, st.integers(1, 150), st.integers(1, 40), st.sampled_from(["qrels", "graded", "binary"])
)
def test_random_runs_with_ties_score_as_in_ir_measures(small_tiles, seed, size, levels, kind):
    random = np.random.default_rng(seed)
    scores = random.integers(levels, size=(9, size)).astype(np.float32)
    barred = random.random(scores.shape) < 0.1
    index, judged = (np.flatnonzero(random.random(size) < 0.8) for _ in range(2))
    if kind == "qrels":
        grades = random.integers(4, size=scores.shape) * (random.random(scores.shape) < 0.1)
        gains = graded(sparse.csr_matrix(grades.T))
    else:
        asked, held = random.random((9, 6)) < 0.3, random.random((size, 6)) < 0.3
        gains = label_overlap(asked, held, RelevanceSettings(gains=kind))
        # trec_eval takes whole grades, and 60 is a multiple of every union of six labels.
        grades = np.array(
            [[60 * (a & b).sum() // max(1, (a | b).sum()) for b in held] for a in asked]
        )
        grades = (grades >= 18) * (grades if kind == "graded" else 1)

    bar = sparse.csr_matrix(barred.T)
    hits = search(lambda rows, some: scores[rows][:, some], index, bar, DEPTH).documents
    scored = score(hits, gains, judged, bar)
    expected = by_trec_eval(scores, grades, index, judged, barred)
    assert scored.metrics.keys() == expected.keys()
    for name, values in expected.items():
        assert scored.metrics[name] == pytest.approx(values, abs=1e-6), name
    assert list(scored.relevant) == list(((grades > 0) & ~barred)[:, judged].sum(axis=1))


def test_a_query_with_nothing_relevant_scores_zero_and_is_counted():
    gains = graded(sparse.csr_matrix([[0, 0], [2, 0], [1, 0]]))
    hits = np.array([[0, 1, *[NO_HIT] * 18]] * 2)
    scored = score(hits, gains, np.arange(3), none_barred(3, 2))
    first = (2 / math.log2(3)) / (2 + 1 / math.log2(3))
    assert scored.ndcg10 == pytest.approx([first, 0])
    assert scored.means("mrr10", "recall5") == {"mrr10": 0.25, "recall5": 0.25}
    assert scored.nothing_relevant == 1


def test_three_shared_labels_of_ten_are_relevant_and_two_of_seven_are_not():
    asked, held = np.arange(10) < [[3], [2], [0]], np.arange(10) < [[10], [7], [0]]
    gains = label_overlap(asked, held, RelevanceSettings())(slice(0, 3), np.arange(3))
    assert gains == pytest.approx(np.array([[0.3, 3 / 7, 0], [0, 0, 0], [0, 0, 0]]))


def test_bm25_follows_its_formula_on_the_documents_of_the_index():
    documents = ["stent stent wire", "wire coil", "pump", "stent outside"]
    index = np.arange(3)
    scores = bm25(["the stent wire"], documents)(index)
    leaders = search(scores, index, none_barred(4, 1), 3)

    def weight(count, holders, length):
        rarity = math.log(1 + (3 - holders + 0.5) / (holders + 0.5))
        return rarity * count / (count + 1.2 * (0.25 + 0.75 * length / 2))

    assert leaders.documents.tolist() == [[0, 1, NO_HIT]]
    expected = [weight(2, 1, 3) + weight(1, 2, 3), weight(1, 2, 2)]
    assert leaders.scores[0, :2] == pytest.approx(expected)


def test_no_matrix_of_all_queries_and_documents_is_held(monkeypatch):
    monkeypatch.setattr(ranking, "QUERIES_AT_ONCE", 512)
    monkeypatch.setattr(ranking, "DOCUMENTS_AT_ONCE", 2048)
    random, index = np.random.default_rng(0), np.arange(60_000)
    vectors = random.standard_normal((len(index), 4), dtype=np.float32)
    labels, barred = random.random((len(index), 8)) < 0.3, none_barred(len(index), 1000)
    tracemalloc.start()
    hits = search(dense(vectors[:1000], vectors)(index), index, barred, DEPTH).documents
    score(hits, label_overlap(labels[:1000], labels, RelevanceSettings()), index, barred)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1000 * len(index)  # a byte a pair
    assert list(hits[0]) == list(np.argsort(-(vectors @ vectors[0]))[:DEPTH])


def test_the_interval_is_that_of_the_mean_over_families():
    random = np.random.default_rng(0)
    before, gains = random.random(400), random.normal(0.02, 0.1, 400)
    change = Change.between(before, before + gains, np.arange(400))
    reach = 1.96 * gains.std() / 20
    expected = (gains.mean() - reach, gains.mean() + reach)
    assert (change.gain_low, change.gain_high) == pytest.approx(expected, abs=reach / 10)
    copied = Change.between(*(np.repeat(x, 3) for x in (before, before + gains, np.arange(400))))
    assert (copied.gain_low, copied.gain_high) == pytest.approx((change.gain_low, change.gain_high))


def test_safe_takes_an_interval_that_rules_a_loss_out():
    few = Change.between(np.ones(5), np.zeros(5), np.arange(5))
    wide, narrow, loss = Change(0.01, -0.03, 0.05), Change(0, -0.005, 0.005), Change(-1, -1, -0.5)
    assert (few.gain, few.gain_low) == (-1, None)
    assert few.safety == wide.safety == least_safe([narrow, wide]) == "not shown to be safe"
    assert (narrow.safety, least_safe([wide, loss, narrow])) == ("safe", "not safe")
