import re
from html import unescape

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from draft.material import SEAL
from patsynth_core.engine import Completion
from patsynth_draft import export
from patsynth_draft.escaping import escaped
from patsynth_draft.sections import Section
from patsynth_draft.writing.cleaning import prose_of, text_of, without_loops, without_repeats

NUMBERS = st.from_regex(r"[1-9][0-9]{0,2}(\.[0-9]{1,2})?", fullmatch=True)
QUANTITIES = st.builds(
    "{}{} {}".format,
    st.sampled_from(["", "-", "- ", "+ ", "> ", "< ", "* ", "~", "≥ ", "± ", "10**"]),
    NUMBERS,
    st.sampled_from(["°C", "%", "mW", "MW", "m**2", "cm^-3", "N*m", "in. thick"]),
)
FORMULAS = st.sampled_from(
    [
        *("a*b*c", "x**2 + y**2", "a ** b ** c", "(a+b)**(n-1)", "_x_ = k_1 * k_2", "- sin θ"),
        *("+ NaCl", "- Vth", "> Tg", "[0001] direction", r"\(V_{in} \times 2\)", "f[i](x)"),
        *("a<b and c>d", "# of cycles = 5", "**p < 0.01, ***p < 0.001", "40. Then", "A&amp;B = 1"),
        *("I cannot be greater than 5 mA", "Here is the gain at 5 V:", "Of course, n = 3"),
    ]
)
SEQUENCES = st.builds(
    lambda unit, count: " ".join([unit] * count),
    st.sampled_from(["CAG", "Gly Gly Ser", "0", "1, 0,", "x +", "acgt"]),
    st.integers(2, 60),
)
FRAMES = st.sampled_from(
    ["{}", "{} is the limit.", "It is held at\n{} for long.", "The **ring** has {} here.", "• {}"]
)


def cleaned(text, finish="stop"):
    (prose,) = without_repeats([prose_of(Completion(text=text, finish=finish))])
    return text_of(prose)


def shown(markdown):
    return unescape(re.sub(r"</?(p|h1|ul|li)>", "", MarkdownIt().render(markdown))).strip()


@settings(max_examples=40, deadline=None)
@given(st.lists(st.tuples(FRAMES, QUANTITIES | FORMULAS | SEQUENCES), min_size=1, max_size=4))
def test_quantities_signs_formulas_and_sequences_reach_both_files(tmp_path_factory, lines):
    text = cleaned("\n\n".join(frame.format(fact) for frame, fact in lines))
    folder = tmp_path_factory.getbasetemp()
    for name in ("draft.md", "draft.docx"):
        export.save(folder / name, [Section(0, "", tuple(text.split("\n\n")))])
    in_word = "\n".join(each.text for each in docx.Document(folder / "draft.docx").paragraphs)
    for _, fact in lines:
        assert fact in in_word
        assert fact in shown((folder / "draft.md").read_text(encoding="utf-8"))


@settings(max_examples=200)
@given(st.text("ab1 *_`~\\<>[]()#-+.=&;:!|/", min_size=1), st.sampled_from(["", "# ", "- "]))
def test_markdown_shows_any_text_as_it_is(text, start):
    text = " ".join(text.split())
    assert shown(start + escaped(text, start)) == text


def test_markdown_has_no_backslash_that_it_does_not_need():
    text = "V_0 is 10**3 V [4], and a < b."
    assert escaped(text) == text


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("**10**3** times", "10**3 times"),
        ("**E = mc^2**", "E = mc^2"),
        ("**2. Results**\nIt holds.", "It holds."),
        ("y = gain\n- offset\n+ noise", "y = gain - offset + noise"),
        ("Steps:\n1. Heat it\n2. Cool it", "Steps: (1) Heat it. (2) Cool it"),
        ("Sure! The ring is 5 mm thick.", "The ring is 5 mm thick."),
        ("Of course, other rings may be used.", "Of course, other rings may be used."),
        ("Here is a 300-word section:\n[0012] The ring swells.\nWord count: 3", "The ring swells."),
        ("I cannot help with that.", ""),
        ("It is 1\x002 mm.", "It is 1 2 mm."),
    ],
)
def test_markup_goes_and_notation_stays(reply, text):
    assert cleaned(reply) == text


def test_a_number_that_may_be_cut_off_goes_with_its_sentence():
    assert cleaned("It is soft. The voltage is 3.", "length") == "It is soft."


@pytest.mark.parametrize(
    "values", ["+5 V|-5 V", "5 mW|5 MW", "> 90%|< 90%", "1.5 V|1,5 V", "Co|CO"]
)
def test_sentences_that_differ_in_a_sign_or_a_prefix_are_no_repeats(values):
    text = " ".join(f"The supply of the ring is {each} here." for each in values.split("|"))
    assert cleaned(text) == text


def test_a_new_pairing_of_known_words_and_numbers_is_no_repeat():
    pairs = [("red", 5), ("blue", 9), ("red", 9)]
    text = " ".join(f"The {name} ring was heated for a time of {n} s." for name, n in pairs)
    assert cleaned(text) == text


def test_a_reply_is_cleaned_to_prose():
    text = (
        "<think>Hm.</think>Sure, here it is:\n\n## Seal\nThe **ring** swells (Fig. 2).\n...\n"
        "- describe ring\n- It is soft\n- It is red.\n\nThe spring then\ud800"
    )
    assert prose_of(Completion(text=text, finish="length"), ["describe ring"]) == [
        ["The ring swells (Fig. 2)."],
        ["It is soft.", "It is red."],
    ]


@given(st.integers(1, 80), st.integers(0, 3))
def test_one_copy_of_a_loop_stays(period, extra):
    cycle = [f"w{n}" for n in range(period)]
    looped = ["start", *cycle * (2 + 50 // period + extra), "end"]
    assert without_loops(looped) == ["start", *cycle, "end"]


def test_repeats_go_across_chunks_but_variants_stay():
    variant = SEAL.replace("12", "15")
    assert without_repeats([[[SEAL]], [[SEAL.upper()], [variant]]]) == [[[SEAL]], [[variant]]]
