import json
import sys
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draft.material import PATENT, UNRELATED, prose
from patsynth_core.errors import SettingsError
from patsynth_core.memo import Memo
from patsynth_draft.metrics import stylometrix
from patsynth_draft.metrics.entailment import Entailment, sample_statements
from patsynth_draft.metrics.grammar import grammar_profile
from patsynth_draft.metrics.repetition import window_rates
from patsynth_draft.metrics.rouge import rouge_l, rouge_n
from patsynth_draft.metrics.scorecard import mean_with_interval, part_of
from patsynth_draft.metrics.style import ngram_profiles, similarity
from patsynth_draft.sections import Section, to_markdown
from patsynth_draft.settings import ScoringSettings

texts = st.lists(st.lists(st.sampled_from("abcd"), max_size=9).map(" ".join), max_size=4)


def test_rouge_l_on_the_example_of_lin_2004():
    recall, precision, _ = rouge_l("w1 w2 w6 w7 w8\nw1 w3 w8 w9 w5", "w1 w2 w3 w4 w5")
    assert (recall, precision) == (4 / 5, 4 / 10)


def test_rouge_n_counts_a_match_no_more_often_than_it_occurs():
    assert rouge_n("a b a b a", "a b c", 2) == pytest.approx((1 / 2, 1 / 4, 1 / 3))


def places_by_table(reference, output):
    table = Counter()
    for i, one in enumerate(reference):
        for j, other in enumerate(output):
            longest = max(table[i - 1, j], table[i, j - 1])
            table[i, j] = table[i - 1, j - 1] + 1 if one == other else longest
    i, j = len(reference) - 1, len(output) - 1
    while i >= 0 and j >= 0:
        if reference[i] == output[j]:
            yield i
            i, j = i - 1, j - 1
        elif table[i - 1, j] == table[i, j]:
            i -= 1
        else:
            j -= 1


@given(texts, texts)
def test_rouge_l_equals_the_textbook_table(output, reference):
    hits = Counter(
        words[place]
        for words in map(str.split, reference)
        for place in {n for line in output for n in places_by_table(words, line.split())}
    )
    output, reference = "\n".join(output), "\n".join(reference)
    expected = (hits & Counter(output.split())).total() / max(1, len(reference.split()))
    assert rouge_l(output, reference).recall == pytest.approx(expected)


def test_style_by_hand():
    # 1 - (0.4 / 0.8)² for a, and 0 for the missing b. The candidate's own c does not count.
    assert similarity({"a": 0.6, "b": 0.4}, {"a": 0.2, "c": 0.8}) == pytest.approx(0.75 / 2)


def test_ngram_profiles_pool_documents_without_joining_them():
    words, pairs, *_ = ngram_profiles(["The valve, the seal.", "# Seal"])
    assert words == {"the": 0.4, "seal": 0.4, "valve": 0.2}
    assert set(pairs) == {"the valve", "valve the", "the seal"}


def test_grammar_rates_are_per_word():
    rates = grammar_profile(["The ring may be heated, wherein it swells."])
    named = ("definite_article", "possibility", "passive", "pronominal_adverb", "comma", "sentence")
    assert [rates[name] for name in named] == [1 / 8] * 6
    assert rates["first_person"] == 0


def test_stylometrix_rates_are_weighted_by_words_and_a_failed_paragraph_is_left_out(monkeypatch):
    table = json.dumps({"columns": ["POS_VERB"], "data": [[0.5], [None], [0.1]]})
    monkeypatch.setattr(stylometrix, "PROGRAM", f"print({table!r})")
    profile = stylometrix.stylometrix_profile(sys.executable, ["a", "b c", "d e f"])
    assert profile == pytest.approx({"POS_VERB": (0.5 + 3 * 0.1) / 4})


@pytest.mark.parametrize("python", [sys.executable, "no-such-python"])
def test_a_python_without_stylometrix_is_explained(python):
    with pytest.raises(SettingsError, match="cannot run StyloMetrix"):
        stylometrix.stylometrix_profile(python, ["The ring swells."])


def test_repetition_rate_by_hand():
    # Of the distinct 1- to 4-grams, 4 of 5, 3 of 5, 2 of 5 and 1 of 5 recur.
    assert window_rates([1, 2, 3, 4, 0, 1, 2, 3, 4]) == pytest.approx([(24 / 625) ** 0.25])
    assert window_rates([1, 2, 3] * 128) == [1, 1, 1]
    assert window_rates(range(300)) == window_rates([]) == [0]


def test_the_interval_is_seeded_and_as_wide_as_the_standard_error_says():
    documents = [[0.0], [1.0]] * 50
    assert mean_with_interval(documents, 0) == mean_with_interval(documents, 0)
    assert mean_with_interval(documents, 0) == pytest.approx([0.5, 0.402, 0.598], abs=0.015)
    assert mean_with_interval([[1.0, 1.0, 1.0], []], 0)[0] == 0.5


def test_sampled_sentences_are_seeded_and_nested():
    text = f"# {prose(1, 10)}\n\nToo short.\n\n**{prose(2, 10)}\n\n{prose(0, 200)}"
    text = text.replace(".", " again.")
    everything = sample_statements(text, 99, 0)
    assert len(everything) == 20
    assert sample_statements(text, 5, 0) == everything[:5] != sample_statements(text, 5, 1)


def test_parts_are_found_in_the_tree():
    sections = [
        Section(1, "BACKGROUND", ("See the SUMMARY.",)),
        Section(1, "DETAILED DESCRIPTION", ("One.",)),
        Section(2, "Summary of tests", ("Two.",)),
    ]
    assert (part_of(sections, "summary"), part_of(sections, "detailed")) == ("", "One.\nTwo.")


@pytest.mark.slow
def test_flan_t5_finds_a_patent_in_itself_and_not_in_another(tmp_path):
    settings = ScoringSettings(model="google/flan-t5-base", windows=1, window_tokens=128)
    patent, unrelated = to_markdown(PATENT), to_markdown(UNRELATED)
    statements = sample_statements(patent, 4, 0)
    with closing(Memo(tmp_path / "memo.sqlite")) as memo:
        chances = Entailment(settings, memo).chances
        assert min(chances(patent, statements)) > 0.5 > max(chances(unrelated, statements))
        assert chances("", statements) == [0] * 4
