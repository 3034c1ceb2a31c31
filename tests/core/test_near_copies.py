import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import toy
from patsynth_core import near_copies
from patsynth_core.documents import Document
from patsynth_core.near_copies import family_groups, repeats, similar_pairs, word_vectors

TEXTS = st.lists(
    st.lists(st.sampled_from(toy.FILLER[:7]), min_size=1, max_size=12).map(" ".join),
    min_size=1,
    max_size=25,
)
COSINES = st.sampled_from([0.5123, 0.8123, 0.9123, 0.9512])


def all_cosines(texts):
    vectors = TfidfVectorizer().fit_transform(texts)
    return (vectors @ vectors.T).toarray()


@given(TEXTS, COSINES)
def test_finds_the_same_pairs_as_comparing_everything(texts, cosine):
    vectors = word_vectors(texts)
    found = {
        pair
        for rows, columns, _ in similar_pairs(vectors, vectors, cosine)
        for pair in zip(rows, columns, strict=True)
    }
    assert found == set(map(tuple, np.argwhere(all_cosines(texts) >= cosine)))


@given(TEXTS, COSINES, st.integers(1, 30))
def test_a_text_repeats_only_one_that_is_kept(texts, cosine, block):
    cosines, kept = all_cosines(texts), []
    for row in range(len(texts)):
        if all(cosines[row, other] < cosine for other in kept):
            kept.append(row)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(near_copies, "BLOCK_ROWS", block)
        assert np.flatnonzero(~repeats(texts, cosine)).tolist() == kept


def test_families_and_copies_chain_into_one_group():
    first, second, third = (each.abstract for each in toy.patents(3))
    groups = family_groups(
        [
            Document(id="a", abstract=first, family="7"),
            Document(id="b", abstract=second, family="7"),
            Document(id="c", abstract=second.upper(), title="Quite another title for this one"),
            Document(id="d", abstract=third),
            Document(id="e", title="Only a title"),
            Document(id="f", title="No abstract either"),
        ]
    )
    assert groups.tolist() == [0, 0, 0, 1, 2, 3]


@pytest.mark.slow
def test_grouping_builds_no_matrix_of_all_pairs():
    random = np.random.default_rng(0)
    words = np.char.add("w", random.zipf(1.2, (20_000, 30)).astype(str))
    documents = [Document(id=str(n), abstract=" ".join(row)) for n, row in enumerate(words)]
    tracemalloc.start()
    family_groups(documents)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(documents) ** 2 / 2
