"""Titles and abstracts: without markup, and the best of several versions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from patsynth_readers.values import is_missing, language_of, leaves, text_of, unprinted

TAG = re.compile(
    r"""<(?P<closes>/\ ?)?(?P<name>[A-Za-z][\w:-]{0,40})
    (?P<attributes>(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))*+)
    \s*+(?P<empty>/?)>|<!--[^<>]*+-->|<\?[^<>]*+>|<!\[CDATA\[|\]\]>$""",
    re.VERBOSE,
)
BLOCKS = {"p", "br", "div", "li", "tr", "heading", "claim", "claim-text", "abstract", "sec", "pat"}
LANGUAGES = "EN|DE|FR|ES|PT|IT|NL|SV|DA|NO|FI|PL|CS|RU|UK|TR|AR|JA|JP|KO|KR|ZH|CN"
NUMBER = r"[A-Z]{2,4}[ -]?\d[\d/-]{3,16} ?[A-Z]?\d?"
# DEPATISnet and PATENTSCOPE put the language before each version, Orbit the publication, and
# exports of whole families both.
VERSION_MARK = re.compile(
    rf"(?:^|(?<=\s))\(({LANGUAGES})\)|\[({LANGUAGES}|en|de|fr)\]:?"
    rf"|[(\[]([A-Za-z]{{2}})[ ,|:_-]{{1,3}}{NUMBER}[)\]]:?"
    rf"|[(\[]{NUMBER}[ ,|:_-]{{1,3}}([A-Za-z]{{2}})[)\]]:?"
    rf"|^\({NUMBER}\):?|^\[{NUMBER}\]:?",
    re.MULTILINE,
)
# Chinese and Japanese have no spaces, so a text that is wrapped at a fixed width breaks anywhere.
IDEOGRAPH = "\u3001\u3040-\u30ff\u3400-\u9fff\uff08\uff09\uff0c\uff21-\uff5a"
BREAK_IN_A_WORD = re.compile(rf"\n(?<=[{IDEOGRAPH}\uff10-\uff19]\n)(?=[{IDEOGRAPH}。])")
QUOTED_TWICE = re.compile(r'(?<![^\s(])""\w[^"]{1,200}""')
HEADING = re.compile(
    r"(?:\(57\)\s*)?(?:【要約】|\[(?:Abstract|Summary)\]"
    r"|(?i:abstract(?: of the disclosure)?) *[:\n])\s*"
    r"|\(57\)\s*|\[0+1?\] "
)
CHOSEN_DRAWING = re.compile(r"(【選択図】|SELECTED DRAWING:|COPYRIGHT: ?\(C\)).{0,60}$", re.DOTALL)
NO_TEXT = re.compile(
    r"[(\[]?(no (abstract|title|claims?)( (found|available|provided)\b|\W*$)"
    r"|(abstract|title|claims?) (is )?(not (yet )?available|unavailable|missing)\b"
    r"|published without (an )?abstract)",
    re.IGNORECASE,
)
ENGLISH = """
    the of and for with is are to from by an that which having comprising has its thereof"""
ENGLISH_WORDS = frozenset(ENGLISH.split())
FOREIGN = """
    der das und mit für zur zum von ein eine einer eines einem ist wird verfahren
    vorrichtung le la les des du et pour avec une est dans procédé dispositif de el los las
    del para con una por y em com uma da di per il van een het och för med til og"""
FOREIGN_WORDS = frozenset(FOREIGN.split())
NON_LATIN = re.compile("[\u0400-\u06ff\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
ACCENTED = re.compile("[à-öø-ÿß]")


class Version(NamedTuple):
    """One wording of a title or an abstract. `english` is None where nothing says so."""

    text: str
    english: bool | None = None
    stands_in: bool = False


def without_markup(text: str) -> str:
    """Remove the tags that are closed or have attributes. So `a<b>c` and `<100>` stay."""
    if "<" not in text:
        return text
    closed = {tag["name"].lower() for tag in TAG.finditer(text) if tag["closes"]}

    def replacement(tag: re.Match[str]) -> str:
        name = (tag["name"] or "").lower()
        if name in BLOCKS:
            return "\n"
        return "" if not name or name in closed or tag["attributes"] or tag["empty"] else tag[0]

    plain = TAG.sub(replacement, text)
    if plain == text:
        return text
    return "\n".join(filter(None, (" ".join(line.split()) for line in plain.split("\n"))))


def is_no_text(text: str) -> bool:
    return is_missing(text) or (len(text) < 400 and NO_TEXT.match(text) is not None)


def unprinted_prose(cell: object) -> object:
    """Parse a printed list of quoted texts or of records. `[Untitled draft]` stays text."""
    return unprinted(cell) if isinstance(cell, str) and cell[:2] in ("['", '["', "[{") else cell


def versions_of(cell: object) -> list[Version]:
    """The wordings in a cell: one, or one for each language or publication."""
    cell = unprinted_prose(cell)
    if isinstance(cell, list) and any(map(language_of, cell)):
        found = [Version("\n".join(leaves(each)), _is_en(language_of(each))) for each in cell]
        return [version for each in found for version in _marked_versions(*each[:2])]
    return _marked_versions(text_of(cell), None)


def _marked_versions(text: str, english: bool | None) -> list[Version]:
    text = without_markup(_without_doubled_quotes(text) if '""' in text else text)
    if not text.isascii():
        text = BREAK_IN_A_WORD.sub("", text)
    if text[:1] not in ("(", "[") or not VERSION_MARK.match(text):
        return [Version(text, english)] if text else []
    marks = list(VERSION_MARK.finditer(text))
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    return [
        Version(text[mark.end() : end].strip().rstrip("|; "), _is_en("".join(mark.groups(""))))
        for mark, end in zip(marks, ends, strict=True)
    ]


def _without_doubled_quotes(text: str) -> str:
    """Undo the quoting of a text that was saved as CSV twice."""
    for inner in (text[1:-1] if text[0] == text[-1] == '"' else text, text):
        if '"' not in inner.replace('""', "") and (inner != text or QUOTED_TWICE.search(text)):
            return inner.replace('""', '"').strip()
    return text


def _is_en(language: str) -> bool | None:
    return language.lower() == "en" if language else None


def best_of(versions: Sequence[Version], *, beside: str = "") -> str:
    """The fullest English wording, or else the first.

    A title stays in the script of the abstract `beside` it, so that a document has one language.
    """
    versions = [each for each in versions if not is_no_text(each.text)]
    if len(versions) > 1:
        if _is_non_latin(beside):
            versions = [each for each in versions if _is_non_latin(each.text)] or versions
        versions = [max(versions, key=_merit)]
    if not versions:
        return ""
    text = versions[0].text
    if heading := HEADING.match(text):
        text = text[heading.end() :]
    end = text[-80:]
    drawing = (":" in end or "】" in end) and CHOSEN_DRAWING.search(text, len(text) - len(end))
    return text[: drawing.start()].rstrip() if drawing else text


def _merit(version: Version) -> tuple[bool, bool, int]:
    english = False if _is_non_latin(version.text) else version.english
    english = _seems_english(version.text) if english is None else english
    return english is not False, not version.stands_in, len(version.text) if english else 0


def _is_non_latin(text: str) -> bool:
    return not text.isascii() and len(NON_LATIN.findall(text[:200])) > len(text[:200]) / 5


def _seems_english(text: str) -> bool | None:
    """Guess the language by the small words. A language identifier fails on short titles."""
    words = text[:400].lower().split()
    english = sum(word in ENGLISH_WORDS for word in words)
    foreign = sum(word in FOREIGN_WORDS or bool(ACCENTED.search(word)) for word in words)
    return None if english == foreign else english > foreign
