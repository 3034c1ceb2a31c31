"""A sentence as the tokens that the check compares."""

import re
from bisect import bisect
from dataclasses import dataclass
from functools import cached_property

from patsynth_draft.formulas import PLAIN_SUBSCRIPTS, readable
from patsynth_draft.review.names import materials_in
from patsynth_draft.review.quantities import Quantity, quantities_in
from patsynth_draft.review.tokens import FUNCTION_WORDS, Token, word_set
from patsynth_draft.search import LONGEST_PASSAGE
from patsynth_draft.text import pieces_within, sentences, stem

ITEM = r"\(? ?S?\d+(?:\.\d+)*[A-Za-z]?\b(?: ?\([a-z]\)|,[a-z]\b)*(?: ?\))?"
MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
# Figures, citations, dates and statutes. A patent numbers them in its own way.
POINTERS = re.compile(
    r"\b(?i:fig(?:ure)?s?|tables?|eqn?s?|equations?|examples?|claims?|sections?|steps?|refs?"
    rf"|embodiments?|schemes?|formulas?|parts?)\.? ?{ITEM}"
    rf"(?:(?:,? and |,? or |, | to |[-\u2013]){ITEM})*"
    r"(?! ?(?:%|°|[kmnµμ]?[mVAWgsL]\b))"
    r"|\[\d[\d,\u2013\s-]*\]|^\(\d\d?\)|\d+ (?:U\.S\.C|C\.F\.R)\.?|§+ ?\d[\w()\u2013.-]*"
    rf"|\b(?:{MONTHS})[a-z]*\.? \d\d?, \d{{4}}|(?<=[,(] )(?:19|20)\d\d(?=[,;)])|\bet al\b"
    r"|\bU\.S\.|\bNos?\.(?: ?\d[\d,/]*)?|SEQ ID NOs?\W*\d+|\\[a-z]+"
)
WORD = re.compile(r"[^\W_]+(?:(?<!\w{4})_[^\W_]+)?(?:['\u2019]t\b)?|[<>≤≥]")
NEGATIONS = word_set(
    "not no never neither nor none cannot without unable fail fails failed lack lacks"
)
NO_NEGATION = re.compile(
    r"not (?:only|just|necessarily|(?:be |intended to be )?(?:limit|restrict))"
    r"|without (?:limit|departing)"
    r"|(?<=or )not\b|not? (?:more|less|greater|fewer) than|fail\w*\b(?! to)",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(r";|, (?:and|but|so|which|while)\b| (?:whereas|because|although) ")
# The sentence splitter takes a unit of one letter for a person's initial.
AFTER_UNIT = re.compile(r"(?:(?<=[\d°] [A-Za-z]\.)|(?<=[°/][A-Za-z]\.)) (?=[A-Z])")
SCOPE_END = re.compile(r"[,;:)]")
# The two ends of each scale.
SCALES = {
    "change": (
        "increase raise rise rose enhance improve boost extend",
        "decrease reduce reduction drop fall fell suppress diminish worsen degrade",
    ),
    "size": (
        "higher greater larger bigger more above > ≥",
        "lower smaller less fewer below < ≤",
    ),
    "extreme": ("maximum highest largest maximal", "minimum lowest smallest minimal"),
    **{
        pair: (pair.split()[0], pair.split()[1])
        for pair in (
            *("high low", "before after", "longer shorter", "faster slower", "thicker thinner"),
            *("wider narrower", "stronger weaker", "strong weak", "better worse", "top bottom"),
            *("positive negative", "inner outer", "input output", "horizontal vertical"),
            *("presence absence", "hydrophilic hydrophobic", "parallel perpendicular"),
        )
    },
}
DIRECTIONS = {
    stem(word): (f"{scale} {end}", scale)
    for scale, ends in SCALES.items()
    for end, words in enumerate(ends)
    for word in words.split()
}


@dataclass(frozen=True)
class Statement:
    text: str
    tokens: tuple[Token, ...]

    @cached_property
    def keys(self) -> list[str]:
        return [token.key for token in self.tokens]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each term stands. Terms are the tokens that carry meaning."""
        places: dict[str, list[int]] = {}
        for place, token in enumerate(self.tokens):
            is_numeral = isinstance(token, Quantity) and not token.firm
            if token.kind not in ("function", "negation") and not is_numeral:
                places.setdefault(token.key, []).append(place)
        return places

    @cached_property
    def clauses(self) -> list[int]:
        """For each token, the number of its clause."""
        ends = [each.start() for each in CLAUSE_END.finditer(self.text)]
        return [bisect(ends, token.start) for token in self.tokens]

    @cached_property
    def denied(self) -> dict[int, int]:
        """The place of the first term after each negation, with the place of that negation."""
        found, negation = {}, None
        for place, token in enumerate(self.tokens):
            if token.kind == "negation":
                negation = place
            elif (
                negation is not None
                and token.kind != "function"
                and self.written(token) != "longer"
            ):
                if not SCOPE_END.search(self.text, self.tokens[negation].end, token.start):
                    found[place] = negation
                negation = None
        return found

    def written(self, token: Token) -> str:
        return self.text[token.start : token.end]


def checked_pieces(paragraph: str) -> list[str]:
    """The sentences. A very long one is cut, since the cost of a check grows with its square."""
    whole = (each for some in sentences(paragraph) for each in AFTER_UNIT.split(some))
    return [piece for each in whole for piece in pieces_within(each, LONGEST_PASSAGE)]


def statement_of(sentence: str) -> Statement:
    """Cut a sentence into tokens, after rendering its formulas."""
    sentence = readable(sentence)
    text = POINTERS.sub(lambda match: "\0" * len(match[0]), sentence)
    tokens: list[Token] = list(quantities_in(text))
    text = _blanked(text, tokens)
    tokens += materials_in(text)
    tokens += (_word(match, text) for match in WORD.finditer(_blanked(text, tokens)))
    return Statement(sentence, tuple(sorted(tokens, key=lambda token: token.start)))


def _blanked(text: str, tokens: list[Token]) -> str:
    characters = list(text)
    for token in tokens:
        characters[token.start : token.end] = "\0" * (token.end - token.start)
    return "".join(characters)


def _word(match: re.Match[str], text: str) -> Token:
    word, (start, end) = match[0].lower().translate(PLAIN_SUBSCRIPTS), match.span()
    if (word in NEGATIONS and match[0] != "NO") or word.endswith(("n't", "n\u2019t")):
        denies = not NO_NEGATION.match(text, start)
        return Token(start=start, end=end, kind="negation" if denies else "function", key="not")
    if word in FUNCTION_WORDS:
        return Token(start=start, end=end, kind="function", key=word)
    if direction := DIRECTIONS.get(stem(word)):
        return Token(start=start, end=end, kind="direction", key=direction[0], family=direction[1])
    return Token(start=start, end=end, kind="word", key=stem(word))
