"""Telling numbers, formulas and sequences from prose, so that cleaning can leave them alone."""

import re
from collections.abc import Iterable

AMINO_ACIDS = "ala|arg|asn|asp|cys|gln|glu|gly|his|ile|leu|lys|met|phe|pro|ser|thr|trp|tyr|val|xaa"
FUNCTIONS = "sinh?|cosh?|tanh?|log|exp|max|min|sqrt|abs|lim|det|erf|infinity|alpha|beta|delta"
NUCLEOTIDES = "[acgtun]"
SYMBOL = re.compile(rf"[\W\d_]+|\w|[A-Z]+|(?i:{NUCLEOTIDES}+|{AMINO_ACIDS})")
OPERATOR = re.compile(r"[-+*/=<>^\u00d7\u2212]+")
NOTATION = re.compile(
    rf"[\d=<>^+*\\\u00b0-\u00be\u00d7\u0370-\u03ff\u2070-\u22ff]|(?i:\b{NUCLEOTIDES}{{8,}}\b"
    rf"|\b(?:(?:{AMINO_ACIDS})[- ]){{2}})|\b[A-Z]*[B-DF-HJ-NP-TV-Z]{{5}}"
)
PROSE_START = re.compile(
    rf"(?!(?i:{FUNCTIONS}|{AMINO_ACIDS}|v?out|vin|vref)\b)"
    r"(?:(?=\w*[aeiouy])[A-Za-z][a-z]{2,}|I[tnf]|A[tn]?|an?|To|By|No|On)"
    r"(?:$|[,:]|\*\*|-[a-z]{3}| (?=[\w(]))"
)
TOKEN = re.compile(r"[-+]?\d+(?:[.,]\d+)*|\w+|[^\w\s.,:;!?\"'\u2019\u201c\u201d]")
SHORT_WORDS = frozenset(
    ("a", "an", "as", "at", "be", "by", "if", "in", "is", "it", "of", "on", "or", "to")
)
LONGEST_UNIT = 4


def has_notation(text: str) -> bool:
    """Whether the text holds a number, a mathematical sign or a biological sequence."""
    return bool(NOTATION.search(text))


def begins_with_prose(text: str) -> bool:
    """Whether the first word is an ordinary one, which no sign or operator would precede."""
    return bool(PROSE_START.match(text))


def is_sequence(words: Iterable[str]) -> bool:
    """Whether the words are residues, numbers or the terms of a formula, which may well recur."""
    words = [word.strip(",;") or word for word in words]
    if any(word.endswith(".") for word in words):
        return False
    return all(map(SYMBOL.fullmatch, words)) or any(map(OPERATOR.fullmatch, words))


def tokens_of(text: str) -> tuple[str, ...]:
    """Words in lower case, and signs. Symbols and units keep their case: 5 mW is not 5 MW."""
    tokens = TOKEN.findall(text)
    return tuple(
        token if _is_symbol(token, before) else token.lower()
        for before, token in zip(["", *tokens], tokens, strict=False)
    )


def _is_symbol(token: str, before: str) -> bool:
    if before[-1:].isdigit():
        return len(token) <= LONGEST_UNIT
    return len(token) <= 2 and token.lower() not in SHORT_WORDS
