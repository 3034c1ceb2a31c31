import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import toy
from patsynth_retrieval.benchmark import Benchmark
from patsynth_retrieval.lookup import nearest_patents
from patsynth_retrieval.settings import RelevanceSettings
from patsynth_retrieval.variants import corpus_variants, dilution_control


def test_a_query_finds_neither_its_family_nor_what_was_made_from_it():
    patents = toy.patents(9)
    family_of = {each.id: number for number, each in enumerate(patents)} | {"p3": 0}
    from_sibling = toy.synthetic(patents[3], source_ids=("elsewhere", "p3"))
    from_stranger = toy.synthetic(patents[6], source_ids=("p6",))
    documents = [*patents, from_sibling, from_stranger]
    benchmark = Benchmark.by_labels(
        patents[:1], documents, family_of, toy.TAXONOMY, RelevanceSettings(threshold=1)
    )
    everything = np.arange(len(documents))
    hits = benchmark.search(benchmark.retriever(None), everything)
    assert list(hits[0, :2]) == [6, 10]
    assert not {0, 3, 9} & set(hits[0])
    assert benchmark.score(hits, everything).relevant == [2]
    assert benchmark.score(hits, benchmark.real).relevant == [1]
    assert benchmark.synthetic_share(hits[:, :2]) == 0.5


@given(st.integers(2, 40), st.integers(1, 40))
def test_the_control_adds_as_many_real_as_synthetic_documents_to_one_index(patents, rows):
    real, corpus = np.arange(patents), patents + np.arange(rows)
    smaller, with_real, with_synthetic = dilution_control(real, corpus)
    added_real, added_synthetic = (
        set(each.index) - set(smaller.index) for each in (with_real, with_synthetic)
    )
    assert len(added_real) == len(added_synthetic) == min(rows, patents // 2)
    assert added_real <= set(real)
    assert added_synthetic <= set(corpus)
    assert set(with_real.patents) == set(with_synthetic.patents) == set(smaller.index)

    augmented, fixed, standard = corpus_variants(real, corpus, corpus[:1])
    sizes = [len(each.index) for each in (augmented, fixed, standard)]
    assert sizes == [patents + rows, patents, patents + 1]
    assert set(fixed.with_added) == set(real) | added_synthetic


def test_a_lookup_never_gives_a_synthetic_document():
    patents = toy.patents(6)
    found = nearest_patents(patents[2].text, [toy.synthetic(patents[2]), *patents], None, 2)
    assert [patent.id for patent, _ in found] == ["p2", "p5"]
