"""Sentences, words and terms. Nothing here downloads a model."""

import re
import textwrap
from functools import cache, lru_cache

from nltk.stem import PorterStemmer
from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

ABBREVIATIONS = (
    *("fig", "figs", "eq", "eqs", "eqn", "ref", "refs", "sec", "tab", "no", "nos", "vol", "pp"),
    *("e.g", "i.e", "al", "cf", "vs", "approx", "ca", "resp", "wt", "sp", "spp", "dr", "prof"),
    *("u.s", "u.s.c", "c.f.r", "pat", "ser", "appl", "pub", "inc", "ltd", "co", "corp"),
    *("jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec"),
)
WORD = re.compile(r"\w+")
# The full stop before this ended an abbreviation, as in "5 min. at 40 °C".
GOES_ON = re.compile(r"[a-z]+[ ,]|[%°]")

stem = lru_cache(maxsize=500_000)(PorterStemmer().stem)


@cache
def _splitter() -> PunktSentenceTokenizer:
    parameters = PunktParameters()
    parameters.abbrev_types = set(ABBREVIATIONS)
    return PunktSentenceTokenizer(parameters)


def sentences(paragraph: str) -> list[str]:
    """Split at spaces only, so that joining the sentences gives the paragraph back."""
    found: list[str] = []
    last_end = -1
    for start, end in _splitter().span_tokenize(paragraph):
        if found and (start == last_end or GOES_ON.match(paragraph, start)):
            found[-1] += paragraph[last_end:end]
        else:
            found.append(paragraph[start:end])
        last_end = end
    return found


def word_tokens(text: str) -> list[str]:
    """NLTK's tokens in lower case, less those that are only punctuation."""
    tokenize = NLTKWordTokenizer().tokenize
    pieces = (each for line in text.splitlines() for each in sentences(line))
    return [token.lower() for each in pieces for token in tokenize(each) if WORD.search(token)]


def terms(text: str) -> set[str]:
    """The stems of the words that carry meaning."""
    return {stem(word) for word in WORD.findall(text.lower()) if word not in ENGLISH_STOP_WORDS}


def pieces_within(paragraph: str, characters: int) -> list[str]:
    """The paragraph in runs of whole sentences. Only a sentence that is too long alone is cut."""
    if len(paragraph) <= characters:
        return [paragraph]
    pieces: list[str] = []
    for sentence in sentences(paragraph):
        for part in textwrap.wrap(sentence, characters, break_on_hyphens=False):
            if pieces and len(pieces[-1]) + len(part) < characters:
                pieces[-1] += f" {part}"
            else:
                pieces.append(part)
    return pieces


def equal_parts(text: str, count: int) -> list[str]:
    """Consecutive parts of like length, made of whole sentences. Some are empty if it has few."""
    parts, start = [""] * count, 0
    paragraphs = [sentences(paragraph) for paragraph in text.split("\n\n")]
    total = sum(len(sentence) for paragraph in paragraphs for sentence in paragraph)
    for paragraph in paragraphs:
        for position, sentence in enumerate(paragraph):
            middle = start + len(sentence) // 2
            parts[middle * count // total] += (" " if position else "\n\n") + sentence
            start += len(sentence)
    return [part.strip() for part in parts]
