"""Whether a sentence or a quotation repeats the paper, word for word and in order."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate

from patsynth_draft.formulas import PLAIN_SUBSCRIPTS, readable
from patsynth_draft.review.sources import Source

# Signs and brackets count. Punctuation does not, but for the mark that makes a question.
PIECE = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,:]\d+)*|[^\W\d]+|[^\w\s.,;:\"\u201c\u201d]")
SAME_SIGNS = str.maketrans("µ\u2212\u2013\u2010\u2011\u2019", "\u03bc----'")
SAME_WORDS = {"was": "is", "were": "are", "the": "", "an": ""}
OPENING = re.compile(
    r"^(?:\[\d{4}\] |(?:(?:In|According to) (?:one|an|some|another|this) "
    r"(?:embodiment|example|aspect|implementation)s?|However|Moreover|Furthermore|Additionally"
    r"|In addition|Notably|Importantly|Interestingly), )+",
    re.IGNORECASE,
)
ARTICLE = re.compile(r"(?:^[Aa]|(?<= )a) (?!few|little|and|or|is|was|to|in|of)(?=[^\W_]{2}|\d)")
FIGURE = re.compile(r"\b(?:Figure|Fig\.?|FIG\.?) ?\d+[A-Za-z]?\b")
# What a draft may leave out of the paper's sentence: citations, and figures in brackets.
ASIDE = re.compile(
    r"\[[1-9][\d,\u2013\s-]*\]|\((?:Fig|Table)[^()]{1,12}\)|\([^()]{1,80} et al\.,? \d{4}[a-z]?\)"
)
# What it may add: a reference numeral, which ends the name of a part.
NUMERAL = re.compile(
    r"(\b(?:[Tt]he|[Aa]n?)(?: [^\W\d][\w-]*){1,3}) \d{2,4}(?<!19\d\d)(?<!20\d\d)"
    r"(?=[.,;](?!\d)| (?:is|are|was|were|has|have|that|which)\b)"
)
ELLIPSIS = re.compile(r"\.{3}|…")
FEWEST_QUOTED = 4


def exact_words(text: str) -> tuple[str, ...]:
    """The words and signs in order, less articles and the tense of "to be".

    Nothing is stemmed or converted, and symbols keep their case: Co is not CO, nor mW MW.
    """
    text = ARTICLE.sub("", FIGURE.sub("Figure", text)).translate(PLAIN_SUBSCRIPTS | SAME_SIGNS)
    pieces = PIECE.findall(text)
    if pieces and pieces[0].istitle() and len(pieces[0]) > 1:
        pieces[0] = pieces[0].lower()
    return tuple(filter(None, (SAME_WORDS.get(each, each) for each in pieces)))


class Wordings:
    """The paper's sentences by their words.

    Only a whole sentence counts, since a part can lack the "if" or "we assume" that makes it true.
    """

    def __init__(self, sources: Iterable[Source]) -> None:
        self._sources: dict[tuple[str, ...], Source] = {}
        for source in sources:
            text = OPENING.sub("", source.statement.text)
            for form in (text, ASIDE.sub("", text)):
                if words := exact_words(form):
                    self._sources.setdefault(words, source)

    def repeated_by(self, sentence: str) -> Source | None:
        text = OPENING.sub("", sentence)
        forms = (exact_words(each) for each in (text, NUMERAL.sub(r"\1", text)))
        return next(filter(None, map(self._sources.get, forms)), None)


class Quotations:
    """Finds where a quotation stands in the paper. Case and punctuation may differ, signs not."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        texts = [_searchable(each.statement.text) for each in sources]
        self._starts = list(accumulate(map(len, texts), initial=0))
        self._paper = "".join(texts) + " "

    def sources_of(self, quotation: str) -> list[Source]:
        """The sentences that it is from. There are none if any part of it is not the paper's."""
        found: list[Source] = []
        for part in filter(None, map(_searchable, ELLIPSIS.split(readable(quotation)))):
            if (start := self._paper.find(f"{part} ")) < 0:
                return []
            if part.count(" ") >= FEWEST_QUOTED:
                first, last = (bisect(self._starts, n) for n in (start, start + len(part) - 1))
                found += self._sources[first - 1 : last]
        return list(dict.fromkeys(found))


def _searchable(text: str) -> str:
    plain = ASIDE.sub("", text).translate(PLAIN_SUBSCRIPTS | SAME_SIGNS).lower()
    return "".join(f" {each}" for each in re.findall(r"\w+|[-+=/<>≤≥%]", plain))
