from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draft.material import (
    OUTLINE,
    PAPER,
    SEAL,
    SPRING,
    Scripted,
    always,
    drafted,
    prose,
    words_asked,
)
from patsynth_core.engine import Completion
from patsynth_core.errors import GenerationError
from patsynth_draft.sections import Paper, Section, count_words
from patsynth_draft.settings import WriterSettings
from patsynth_draft.text import equal_parts, pieces_within, sentences
from patsynth_draft.writing.budgets import run_together
from patsynth_draft.writing.chunks import plan_chunks, shortened_outline
from patsynth_draft.writing.context import PaperContext
from patsynth_draft.writing.copgen import fewest_words
from patsynth_draft.writing.single_call import single_call

outlines = st.lists(
    st.builds(
        Section,
        st.integers(1, 3),
        st.sampled_from(["Example", "Seal", "SUMMARY"]),
        bullets=st.lists(st.sampled_from(["describe ring", "test spring"]), max_size=6).map(tuple),
    ),
    min_size=1,
    max_size=14,
)


def headings(sections):
    return [each.heading for each in sections]


@given(outlines, st.integers(100, 5000), st.integers(40, 600))
def test_chunks_hold_every_bullet_once_and_share_out_the_words(outline, words, size):
    chunks = plan_chunks(outline, words, size)
    planned = [(chunk.section, bullet) for chunk in chunks for bullet in chunk.bullets]
    assert planned == [(n, bullet) for n, each in enumerate(outline) for bullet in each.bullets]
    assert sum(chunk.words for chunk in chunks) == pytest.approx(words)
    assert all(chunk.words <= size + 1e-6 or len(chunk.bullets) < 2 for chunk in chunks)
    assert len({chunk.identity for chunk in chunks}) == len(chunks)


@given(outlines, st.integers(0, 1200), st.sampled_from([20, 70, 500]))
def test_headings_and_length_hold_whatever_length_the_model_writes(outline, extra, reply_words):
    words = fewest_words(outline) + 100 + extra
    draft = drafted(always(reply_words), words, outline)
    assert headings(draft) == headings(outline)
    assert count_words(draft) == pytest.approx(words, rel=0.1)


def test_twelve_siblings_of_one_title_each_get_their_own_text():
    outline = [Section(1, "EXAMPLES"), *[Section(2, "Example", bullets=("test valve",))] * 12]
    engine = Scripted(lambda r: f"# Example\n\n{prose(r.seed, 60)}\n\n## Claims\n\n**Example**")
    draft = drafted(engine, 700, outline)
    assert headings(draft) == ["# EXAMPLES", *["## Example"] * 12]
    assert len({each.text for each in draft[1:] if each.text}) == 12
    assert not any(word in each.text for each in draft for word in ("#", "Claims", "Example"))


def test_a_model_that_follows_the_hint_is_asked_once_for_each_chunk():
    engine = Scripted(lambda request: prose(request.seed, words_asked(request.prompt)))
    assert count_words(drafted(engine, 605)) == 605
    assert [words_asked(each.prompt) for each in engine.requests] == [200, 300, 100]


def test_a_chunk_sees_the_earlier_outline_but_not_the_later():
    drafted(engine := always(300), 600)
    seal = engine.requests[1].prompt
    assert "# BACKGROUND\n- motivate saving water\n- describe timers" in seal
    assert "describe titanium spring" not in seal


def test_a_cut_off_reply_is_divided_only_if_it_missed_bullets():
    def requests_with(start):
        engine = Scripted(lambda r: Completion(text=start + prose(r.seed, 300), finish="length"))
        drafted(engine, 200, OUTLINE[:1])
        return len(engine.requests)

    assert requests_with("Timers fail at saving water. ") == 1
    assert requests_with("Saving water matters. ") == 3


def test_a_model_with_one_answer_is_given_up_on():
    engine = Scripted(lambda request: prose(0, 50))
    assert count_words(drafted(engine, 2000)) == 50 + count_words(OUTLINE)
    assert len(engine.requests) < 30


def test_prompts_shrink_until_the_model_takes_them():
    paper = Paper(sections=(Section(1, "All", (prose(1, 9000),)),))
    refusal = Completion(text="", finish="prompt_too_long")
    engine = Scripted(lambda r: refusal if len(r.prompt) > 4000 else prose(r.seed, 100))
    assert count_words(drafted(engine, 400, paper=paper)) == pytest.approx(400, rel=0.1)
    with pytest.raises(GenerationError, match="even the shortest prompt"):
        drafted(Scripted(lambda request: refusal), 400)


def test_context_puts_the_best_passage_under_its_own_heading():
    short = Section(1, "Notes", ("Too short to rank.",))
    others = [Section(1, f"S{n}", (prose(n, 30),)) for n in range(3)]
    paper = replace(PAPER, sections=(short, *others, *PAPER.sections))
    excerpt = PaperContext(paper).excerpt("titanium spring", 720)
    assert excerpt.startswith(f"{PAPER.title}\n{PAPER.abstract}")
    assert SPRING in excerpt.partition("## 2.2 Spring")[2].partition("# 3 Results")[0]
    assert len(excerpt) <= 720


@given(st.integers(300, 3000), st.booleans())
def test_a_paragraph_larger_than_the_budget_gives_its_best_part(characters, punctuated):
    text = f"{SEAL} {prose(0, 2000)}"
    paper = Paper(sections=(Section(1, "All", (text if punctuated else text.replace(".", ""),)),))
    excerpt = PaperContext(paper).excerpt("silicone ring", characters)
    assert "silicone ring" in excerpt
    assert len(excerpt) <= characters


def test_filling_goes_on_past_a_passage_that_does_not_fit():
    texts = (SEAL, f"Silicone {prose(0, 150)}", SPRING)
    excerpt = PaperContext(Paper(sections=(Section(0, "", texts),))).excerpt("silicone ring", 400)
    assert excerpt == f"{SEAL}\n\n...\n\n{SPRING}"


def test_the_earlier_outline_loses_its_oldest_bullets_first():
    assert shortened_outline("# A\n- one\n# B\n- two", 14) == "# A\n# B\n- two"
    assert shortened_outline("# A\n- one\n# B\n- two", 4) == "# B"


@given(st.lists(st.sampled_from(["Fig.", "2.", "a", "It", "ends.", "(so.)", "?!", '"Go."', "3.5"])))
def test_dividing_text_loses_nothing(words):
    text = " ".join(words)
    assert " ".join(sentences(text)) == text
    assert " ".join(pieces_within(text, 12)).split() == words
    assert " ".join(equal_parts(text, 3)).split() == words


def test_the_single_call_is_sorted_under_the_outlines_headings():
    outline = [Section(1, title, bullets=("test",)) for title in ("Example", "Example", "End")]
    reply = "# Example\nOne is here.\n# Invented\nTwo too.\n# Example\nThree.\n**End**\nFour."
    drafting = single_call(PAPER, outline, 100, WriterSettings())
    (draft,) = run_together(Scripted(lambda request: reply), [drafting], 8192)
    assert [each.text for each in draft] == ["One is here.\n\nTwo too.", "Three.", "Four."]
