"""A label's query is evidence, weighed by how well it fits people's labels."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.queries import TextIndex, parse_query
from patsynth_core.queries.labels import label_hits, with_terms_only
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_train.ranker import Ranker

QUERIES = {"chair": "joystick AND armrest", "cane": '"ferrule gait" OR stride', "ear": "tinnit*"}
NAMELESS = Taxonomy(replace(x, name=f"Group {n}") for n, x in enumerate(toy.TAXONOMY))
POOL = toy.patents(90, seed=7, prefix="u")


@pytest.fixture(scope="module")
def embed():
    return Embedder(DEFAULT_EMBEDDER, quiet=True)


def likeliest(classifier, patents):
    leaves = [NAMELESS.column[label] for label in NAMELESS.leaves]
    return [NAMELESS.leaves[at] for at in classifier.outputs(patents)[0][:, leaves].argmax(axis=1)]


def test_a_hit_counts_for_the_parent_too():
    patents = [Document(id="", title=x) for x in ("A long stride", "Tinnitus", "A joystick")]
    found = label_hits(NAMELESS.filled("query", QUERIES), patents)
    assert found.astype(int).tolist() == [[1, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]]


def test_with_no_label_the_classifier_finds_what_the_queries_miss(embed):
    taxonomy = NAMELESS.filled("query", QUERIES)
    new = toy.patents(120, seed=3)
    missed = [x for x, hits in zip(new, label_hits(taxonomy, new), strict=True) if not hits.any()]
    truth = [taxonomy.most_specific(each.labels)[0] for each in missed]
    assert len(missed) > 5
    assert likeliest(Ranker(taxonomy, POOL, embed).fit([]), missed) == truth
    assert likeliest(Ranker(NAMELESS, POOL, embed).fit([]), missed) != truth


def test_labels_take_the_weight_from_queries_that_do_not_fit(embed):
    swapped = QUERIES | {"chair": QUERIES["ear"], "ear": QUERIES["chair"]}
    classifier = Ranker(NAMELESS.filled("query", swapped), POOL, embed).fit(toy.patents(30))
    trust = dict(zip(NAMELESS.ids, classifier.queries.trust, strict=True))
    assert max(trust["chair"], trust["ear"]) < trust["cane"] / 2
    new = toy.patents(30, seed=3)
    assert likeliest(classifier, new) == [NAMELESS.most_specific(x.labels)[0] for x in new]


TERMS = st.sampled_from(["ab", "cd*", '"ab ef"', "title:ef", '"not"', "rare", '"rare ab"'])
NEAR = st.builds("({} OR {}) NEAR/1 {}".format, TERMS, TERMS, TERMS)
ANY_QUERY = st.recursive(
    TERMS | NEAR,
    lambda part: st.builds(
        "({}) {} ({})".format, part, st.sampled_from(["AND", "OR", "NOT"]), part
    ),
    max_leaves=5,
)
TITLES = np.random.default_rng(0).choice(["ab", "cde", "ef", "not", "gh"], (200, 3))
INDEX = TextIndex([Document(id="", title=" ".join(words)) for words in TITLES])


@given(ANY_QUERY)
def test_a_query_without_its_rare_terms_finds_the_same_in_texts_that_lack_them(query):
    taxonomy = Taxonomy([Label("x", "X", query=query)])
    left = with_terms_only(taxonomy, lambda term: "rare" not in term.text)
    assert "rare" not in left["x"].query
    assert (label_hits(left, INDEX.documents)[:, 0] == INDEX.find(parse_query(query))).all()
