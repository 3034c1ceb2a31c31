import re
from html import unescape

from markdown_it import MarkdownIt

from draft.material import OUTLINE, PAPER, SEAL
from patsynth_draft import export
from patsynth_draft.review.page import Review
from patsynth_draft.review.support import Checker
from patsynth_draft.sections import NOTICE, Paper, Section

MARKUP = "<script>alert(1)</script> ![a](http://example.invalid/a.png) \\<b>"


def marks(sentence):
    return [span for span in Checker(PAPER, OUTLINE).check(sentence).spans() if span[1]]


def test_a_rewording_is_supported_and_an_invention_is_not():
    checker = Checker(PAPER, OUTLINE)
    reworded = checker.check("In one embodiment, swelling of a silicone ring closes the inlet.")
    assert reworded.supported
    assert checker.passages[reworded.passages[0]].text == SEAL
    assert not checker.check("The valve reports to a satellite through a radio antenna.").supported


def test_numbers_are_compared_by_value_and_by_place():
    assert marks("The titanium spring lasts 40000 cycles.") == []
    assert marks("Tomato plots used 31.50% less water.") == []
    assert marks("Tomato plots used 35% less water.") == [("35", "strange")]
    assert marks("Tomato plots with titanium springs last 12 summers.") == [("12", "stray")]


def test_the_page_shows_passages_marks_and_missed_bullets():
    text = "A silicone ring swells within 99 seconds. Lasers engrave a barcode."
    review = Review(PAPER, OUTLINE[2:3], [Section(2, "Seal", (text,))])
    page = review.page("writer")
    assert (review.sentences, review.unsupported, review.strange_numbers) == (2, 1, 1)
    assert '<mark class="strange">99</mark>' in page
    assert re.search(r'<mark class="unsupported">\s*Lasers engrave a barcode\.\s*</mark>', page)
    assert SEAL in page
    assert "give closing time (not found in the text)" in page
    assert NOTICE in unescape(page)


def test_text_stays_text(tmp_path):
    sections = [Section(1, "A", (MARKUP, f"# {MARKUP}"))]
    paper = Paper(MARKUP, MARKUP, (Section(1, MARKUP, (MARKUP,)),))
    assert "<script" not in Review(paper, [Section(1, MARKUP)], sections).page(MARKUP)
    export.save(tmp_path / "a.md", sections)
    shown = MarkdownIt().render((tmp_path / "a.md").read_text())
    assert re.findall(r"<(\w+)", shown) == ["h1", "p", "p"]
    assert unescape(shown).count(MARKUP) == 2
