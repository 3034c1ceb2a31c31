import re
from html import unescape

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from draft.material import OUTLINE, PAPER, SEAL, SPRING, Scripted
from patsynth.drafting.checking import check_draft
from patsynth_draft import export
from patsynth_draft.formulas import readable
from patsynth_draft.readers import read_description
from patsynth_draft.review.checker import Checker
from patsynth_draft.review.page import Review
from patsynth_draft.review.quantities import quantities_in
from patsynth_draft.sections import NOTICE, Paper, Section
from patsynth_draft.settings import WriterSettings
from patsynth_draft.writing.budgets import run_together
from patsynth_draft.writing.correcting import MOST_SENTENCES, ROUNDS, Corrector

MARKUP = "<script>alert(1)</script> ![a](http://example.invalid/a.png) \\<b>"
FURTHER = (
    "The housing has a thickness of 2.5 mm, and its width is 40 mm. It is coated with zinc oxide.",
    "The valve was stored at -20 °C for three days, and the frost did not damage the housing.",
    "A capacitor smooths the signal of the TX200 probe, which samples the flow at 300 Hz.",
    "The filter holds 5 \u00d7 1018 pores, and clay increases the pressure on the filter.",
)
CHECKER = Checker(Paper(PAPER.title, PAPER.abstract, (*PAPER.sections, Section(1, "4", FURTHER))))


@pytest.mark.parametrize(
    ("text", "values", "dimension"),
    [
        ("from 0.2 to 2.0 mV", [2e-4, 2e-3], "[current]-1[length]2[mass]1[time]-3"),
        ("10-20 µm, or 3 microns", [1e-5, 2e-5, 3e-6], "[length]1"),
        ("- 40 °C, 25° C. and 212 °F", [233.15, 298.15, 373.15], "[temperature]1"),
        ("5 \u00d7 10¹⁸ cm⁻³ or 5 x 10^18 cm-3", [5e24, 5e24], "[length]-3"),
        ("2 mg/mL, 2 g L-1 and 2e3 mg per liter", [2, 2, 2], "[length]-3[mass]1"),
        ("a factor of 2 to 3, ten times, 10**3-fold", [2, 3, 10, 1000], "fold1"),
        ("40,000 or 40 000 cycles", [4e4, 4e4], "cycle1"),
    ],
)
def test_quantities_are_read_in_si_units(text, values, dimension):
    found = quantities_in(text)
    assert [each.value for each in found] == pytest.approx(values)
    assert {each.family for each in found} == {dimension}


@pytest.mark.parametrize(
    "sentence",
    [
        "In one embodiment, swelling of a silicone ring closes the inlet.",
        "The titanium spring 104A of FIG. 7 lasts 40000 cycles.",
        "Tomato plots used about 32% less water.",
        "The housing 12 has a width of 4 cm and is 2500 µm thick.",
        "The housing is coated with ZnO.",
        "The housing is undamaged by frost at 253.15 K for 72 hours.",
        "The valve was stored at 253 K for three days.",
        "The valve closes without electricity when the soil is wet.",
        "The filter holds 5 \u00d7 10^18 pores.",
    ],
)
def test_a_rewording_is_neither_marked_nor_confirmed(sentence):
    checked = CHECKER.check(sentence)
    assert (checked.status, checked.reasons) == ("unconfirmed", [])


@pytest.mark.parametrize(
    ("sentence", "wrong", "true"),
    [
        ("The silicone ring closes the inlet within 15 seconds.", "15 seconds", "12 seconds"),
        ("The silicone ring closes the inlet within 12 minutes.", "12 minutes", "12 seconds"),
        ("The probe samples the flow at 300 V.", "300 V", "300 Hz"),
        ("The housing has a thickness of 40 mm.", "40 mm", "2.5 mm"),
        ("The valve was stored at 20 °C.", "20 °C", "-20 °C"),
        ("The valve was stored at 254 K.", "254 K", "-20 °C"),
        ("The valve was stored at 250 K.", "250 K", "-20 °C"),
        ("The valve was stored at -20 °C for five days.", "five days", "three days"),
        ("A copper spring reopens the inlet after the soil dries.", "copper", "titanium"),
        ("A silicone spring reopens the inlet after the soil dries.", "silicone", "titanium"),
        (FURTHER[2].replace("capacitor", "resistor"), "resistor", "capacitor"),
        (FURTHER[2].replace("TX200", "TX300"), "TX300", "TX200"),
        (FURTHER[3].replace("increases", "reduces"), "reduces", "increases"),
        ("The silicone ring does not swell in water.", "not swell", "swells"),
        ("The frost damaged the housing.", "not damage", "did not damage"),
        ("The irrigation valve needs electricity.", "no electricity", "no electricity"),
    ],
)
def test_a_contradiction_names_the_words_and_the_passage(sentence, wrong, true):
    checked = CHECKER.check(sentence)
    assert checked.status == "contradicts"
    assert f"“{wrong}”" in checked.reasons[0]
    assert true in checked.sources[0].statement.text


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("The valve reports to a satellite through a radio antenna.", "“radio antenna” is not"),
        ("A pump reopens the inlet once the soil has dried.", "“pump”"),
        ("The spring may also be made of copper, and reopens the inlet.", "“copper” is not"),
        ("The ring closes the inlet within 5 to 60 seconds.", "“5” is not"),
        ("Timers waste 2.5 mm.", "only for something else"),
        ("Farmers dislike walking at night.", "No passage says this"),
        ("Those skilled in the art will appreciate that the valve has a laser.", "“laser”"),
    ],
)
def test_an_addition_is_not_in_the_paper(sentence, reason):
    checked = CHECKER.check(sentence)
    assert checked.status == "not_in_paper"
    assert reason in checked.reasons[0]


@pytest.mark.parametrize(
    "sentence",
    [
        "The government has certain rights in the invention under 35 U.S.C. § 202.",
        "The invention is not limited to the embodiments described herein.",
        "Various modifications will be apparent to those skilled in the art.",
        "FIG. 3 is a schematic view of a valve according to an embodiment.",
    ],
)
def test_patent_phrasing_is_not_marked(sentence):
    assert CHECKER.check(sentence).record()["status"] == "phrasing"


def test_a_true_value_is_not_contradicted_by_another_in_more_similar_words():
    texts = (
        "The first ring was soft, with inner bore diameter of 5 mm.",
        "For the later trials in clay, the ring had an inner bore diameter of 9 mm.",
    )
    checker = Checker(Paper(sections=(Section(1, "A", texts),)))
    assert not checker.check("The ring has an inner bore diameter of 5 mm.").marked


@given(st.integers(1, 999), st.sampled_from([("ms", 0.001), ("s", 1), ("min", 60)]))
def test_only_the_papers_value_passes(number, unit):
    checked = CHECKER.check(SEAL.replace("12 seconds", f"{number} {unit[0]}"))
    assert (checked.status == "contradicts") == (number * unit[1] != 12)


@given(st.lists(st.sampled_from([*"19.,-^/()%°µİ\u00d7⁻³ ", "e9", "10", " to ", "m", "not", "Zn"])))
def test_any_text_is_checked_and_shown_whole(parts):
    text = "".join(parts)
    assert "".join(piece for piece, _ in CHECKER.check(text).pieces()) == text


def checker_of(*paragraphs):
    return Checker(Paper(sections=(Section(1, "A", paragraphs),)))


@pytest.mark.parametrize(
    ("paper", "draft"),
    [
        (SEAL, SEAL),
        ("The ring was cast in a mould [3, 4].", "In one embodiment, a ring is cast in the mould."),
        ("However, the ring swells (Fig. 2a).", "The ring swells."),
        ("Figure 2a shows that the ring is soft.", "FIG. 5 shows that the ring 104 is soft."),
        (r"It is coated with \(\mathrm{SiO}_{2}\) at $V_0$.", "It is coated with SiO2 at V_0."),
    ],
)
def test_the_papers_own_wording_is_confirmed(paper, draft):
    record = checker_of(paper).check(draft).record()
    assert (record["supported"], record["confirmed_by"]) == (True, "wording")


@pytest.mark.parametrize(
    ("paper", "old", "new"),
    [
        ("The ring was simulated in wet soil.", "simulated", "measured"),
        ("The film lies on the glass.", "film lies on the glass", "glass lies on the film"),
        ("Water flows from the inlet.", "from", "to"),
        ("The ring may leak.", "may", "will"),
        ("We assume that the ring is tight.", "We assume that the", "The"),
        ("The ring leaks if it is dry.", " if it is dry", ""),
        ("Few rings leak.", "Few", "A few"),
        ("Does the ring leak?", "?", "."),
        ("The ring absorbs CO2 slowly.", "CO2", "CO"),
        ("The ring holds Co ions.", "Co", "CO"),
        ("The valve takes 5 mW.", "mW", "MW"),
        ("The gap is .5 mm.", ".5", "5"),
        ("The gain is x + y.", "+", "-"),
        ("The gain lies in [1, 2].", "2", "3"),
        ("The valve uses rings.", "rings", "20 rings"),
        ("The rings 12 are soft.", "12", "14"),
        ("It lacks vitamin A today.", " A", ""),
        (r"The gain is \(V_{in} / V_{s}\).", "{in} / V_{s}", "{s} / V_{in}"),
        (r"The gain is \(\frac{a+b}{c}\).", r"\frac{a+b}", r"a+\frac{b}"),
        (r"The gain is \(\unheard{x}\).", r"\unheard", ""),
    ],
)
def test_a_change_of_meaning_is_never_confirmed(paper, old, new):
    checker = checker_of(paper)
    assert checker.check(paper).record()["supported"] is True
    assert checker.check(paper.replace(old, new)).record()["supported"] is not True


@given(st.permutations(["titanium", "spring", "reopens", "inlet", "once", "soil", "dries"]))
def test_only_the_papers_order_is_confirmed(words):
    paper, draft = "So titanium spring reopens inlet once soil dries.", f"So {' '.join(words)}."
    assert (checker_of(paper).check(draft).status == "supported") == (draft == paper)


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"$\mathrm{Al}_2\mathrm{O}_{3}$ and SiO$_2$", "Al₂O₃ and SiO₂"),
        (r"\(5\times10^{18}\,\text{cm}^{-3}\)", "5 \u00d7 10¹⁸ cm⁻³"),
        (r"$2\,\mu m$ at $500\,^{\circ}$C", "2 \u03bcm at 500 °C"),
        (r"\(\frac{1+L_{SAW}}{\tau} = 5%\)", "(1+L_SAW)/τ = 5%"),
        (r"It is not\(x_{0}\)", "It is not x₀"),
        (r"It costs $5, or $10 with a max_len \[12\].", None),
    ],
)
def test_formulas_are_rendered(latex, shown):
    assert readable(latex) == (shown or latex)


LATEX = [*"{}_^&%x2 ", r"\frac", r"\sqrt", r"\hat", r"\begin{array}", r"\left"]


@given(st.lists(st.sampled_from(LATEX)))
def test_any_formula_is_checked(parts):
    sentence = f"It is \\({''.join(parts)}\\)."
    assert CHECKER.check(sentence).text == sentence


def test_a_formula_in_the_paper_is_compared_and_shown():
    checker = checker_of(r"A \(\mathrm{SiO}_2\) film of \(2\,\mu m\) lowers \(V_{in}\) at night.")
    assert not checker.check("At night, V_in is lowered by 2 µm of silicon dioxide film.").marked
    page = Review(checker, [Section(1, "A", ("A SiO2 film of 3 µm lowers $V_{in}$.",))]).page()
    assert "<b>3 µm</b> lowers V<sub>in</sub>." in page
    assert "A SiO₂ film of 2 \u03bcm lowers V<sub>in</sub> at night." in page


def test_a_term_is_marked_once_and_never_passes():
    texts = (
        "The seal also has a copper ring that swells in water.",
        "The inlet is also closed by Cu.",
        "The copper ring also closes the inlet, as does a pump.",
    )
    review = Review(CHECKER, [Section(1, "A", texts)])
    assert [(each.status, each.record()["supported"]) for each in review.checked] == [
        ("not_in_paper", False),
        ("marked_above", False),
        ("not_in_paper", False),
    ]
    assert list(review.comments()) == [NOTICE, texts[0], texts[2]]
    assert "3 sentences use it" in review.comments()[texts[0]].text
    assert re.search(r'<a class="term" href="#mark-1"[^>]*>Cu</a>', review.page())


def test_ordinary_words_are_not_marked():
    assert not CHECKER.check("The ring swells and closes the inlet for a subsequent period.").marked


def test_omitted_results_are_listed_until_the_draft_gives_them():
    def missing(text):
        omissions = Review(Checker(PAPER), [Section(1, "A", (text,))]).omissions
        return [each.quantities for each in omissions]

    assert missing(SEAL) == [("40,000 cycles",), ("31.5%",)]
    assert missing(f"{SPRING} The saving is 31.50 percent.") == []


def test_the_page_shows_marks_reasons_passages_and_missed_bullets():
    text = "A silicone ring swells within 99 seconds. Lasers engrave a barcode."
    page = Review(CHECKER, [Section(2, "Seal", (text,))], OUTLINE[2:3]).page("writer")
    marks = re.findall(r'<mark class="(\w+)" id="mark-\d">(.*?)</mark>', page)
    assert marks == [
        ("contradicts", "A silicone ring swells within <b>99 seconds</b>."),
        ("not_in_paper", "<b>Lasers</b> engrave a barcode."),
    ]
    assert "where the paper has “12 seconds”" in page
    assert SEAL in page
    assert "give closing time (not found in the text)" in page
    assert NOTICE in unescape(page)


def test_text_stays_text(tmp_path):
    sections = [Section(1, MARKUP, (MARKUP, f"# {MARKUP} 5 V"))]
    checker = Checker(Paper(MARKUP, MARKUP, (Section(1, MARKUP, (MARKUP,)),)))
    assert "<script" not in Review(checker, sections).page(MARKUP, {MARKUP: MARKUP})
    export.save(tmp_path / "a.md", sections, NOTICE)
    shown = MarkdownIt().render((tmp_path / "a.md").read_text())
    assert re.findall(r"<(\w+)", shown) == ["p", "em", "h1", "p", "p"]
    assert unescape(shown).count(MARKUP) == 3
    assert read_description(tmp_path / "a.md") == sections


def test_formatting_hides_no_unit_or_exponent(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("It is 10")
    paragraph.add_run("3").font.superscript = True
    paragraph.add_run(" GHz, or 10**3 or 10**4.")
    document.save(tmp_path / "a.docx")
    (tmp_path / "a.md").write_text("It *is* 10<sup>3</sup> **GHz**, or 10**3 or 10**4.")
    for name in ("a.docx", "a.md"):
        (record,) = check_draft(tmp_path / name, tmp_path / "a.md", None)
        assert record["sentence"] == "It is 10^3 GHz, or 10**3 or 10**4."
        assert record["supported"]


def test_no_line_of_a_wrapped_text_file_is_lost_as_a_heading(tmp_path):
    (tmp_path / "a.txt").write_text("SUMMARY\nThe ring is heated to\n650 °C.\n\nIt is 5 V", "utf-8")
    paragraphs = ("The ring is heated to 650 °C.", "It is 5 V")
    assert read_description(tmp_path / "a.txt") == [Section(1, "SUMMARY", paragraphs)]


def test_a_unit_of_one_letter_can_end_a_sentence():
    checked = CHECKER.check_paragraph("It runs at 5 V. The ring of J. Doe is at 40° C. for long.")
    assert [each.text[:6] for each in checked] == ["It run", "The ri"]


def corrected(text, reply, bullets=()):
    def drafting():
        yield []
        return [Section(1, "Seal", (text,))]

    engine = Scripted(lambda request: reply)
    corrector = Corrector(CHECKER, [Section(1, "Seal", bullets=bullets)], WriterSettings())
    ((section,),) = run_together(engine, [corrector.after(drafting())], 2048)
    return section.text, len(engine.requests)


WRONG = SEAL.replace("12", "15")


def test_only_the_contradicting_sentence_is_replaced():
    reply = f"Sure! Timers waste water. {SEAL}"
    assert corrected(f"{SPRING} {WRONG} It is red.", reply) == (f"{SPRING} {SEAL} It is red.", 1)


@pytest.mark.parametrize("reply", [WRONG, SEAL.replace("seal", "pump"), SPRING, "I cannot help."])
def test_a_reply_that_is_no_better_is_refused(reply):
    assert corrected(WRONG, reply) == (WRONG, ROUNDS)


def test_asking_again_has_a_cap():
    text = " ".join(SEAL.replace("12", str(n)) for n in range(20, 30 + MOST_SENTENCES))
    assert corrected(text, "") == (text, ROUNDS * MOST_SENTENCES)


def test_a_value_that_the_outline_asks_for_is_left_alone():
    assert corrected(WRONG, SEAL, ("give closing time of 15 seconds",)) == (WRONG, 0)


def test_one_fall_in_the_paper_does_not_vouch_for_two_in_the_draft():
    said = "Tests show that leakage was reduced and pump output increased about 4 times at night."
    checker = Checker(Paper("", "", (Section(1, "1", (said, *FURTHER)),)))
    draft = "In tests, leakage was reduced, and the pump output at night {} about 4 times."
    statuses = [checker.check(draft.format(each)).status for each in ("increased", "decreased")]
    assert statuses == ["unconfirmed", "contradicts"]
