"""A query's text as a tree. Nothing in it is ever run as code or as a regular expression."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, Literal

from patsynth_core.documents import TEXT_FIELDS
from patsynth_core.errors import InputError
from patsynth_core.scripts import HANGUL
from patsynth_core.taxonomy import Label
from patsynth_core.words import word_sequence

LONGEST_QUERY, DEEPEST, FARTHEST = 4000, 20, 100
FIELDS = (*TEXT_FIELDS, "code", "applicant", "office", "status", "year", "label")
OTHER_NAMES = {"claims": "claim", "ipc": "code", "cpc": "code", "assignee": "applicant"}
STATUSES = ("alive", "pending", "granted", "dead", "unknown")
CODE = re.compile(r"[A-HY](\d\d([A-Z](\d{1,4}(/\d{0,6})?)?)?)?\*?")
YEARS = re.compile(r"(\d{4})|(\d{4})?(?:\.\.|-)(\d{4})?")
# Other search services' operators, which would otherwise be taken for words.
FOREIGN = re.compile(r"(NEAR|ADJ|PROX|SAME|XOR|W|PRE)/?\d+|NEAR/?|ADJ|XOR")

GRAMMAR = r"""
?start: any
?any: all (_OR all)*
?all: factor (_AND? factor)*
?factor: near | NOT factor -> negation
?near: atom (NEAR atom)*
?atom: WORD -> word | PHRASE -> phrase | NUMBER -> number | SYMBOL -> word
     | "(" any ")" | FIELD atom -> in_field
_OR.3: /(or(?![^\s("]))|[,;|、\uff0c\uff1b]+/i
_AND.3: /and(?![^\s("])|&+(?![^\s("])/i
NOT.3: /not(?![^\s("])|-(?=[^\s)])/i
NEAR.3: /near\/\d+(?![^\s("])/i
FIELD.4: /[a-z_]+:/i
SYMBOL.2: /[A-HY]\d\d[A-Z] \d{1,4}\/\d{1,6}\*?(?![^\s,;|)])/i
NUMBER.2: _OFFICE? /(RE|PP|D)/? _DIGITS /([A-Za-z]\d?| [ABCUE]\d?)/? _END
_OFFICE: /([A-Za-z]{2}-?|(?!OR)[A-Z]{2} )/
_DIGITS: /(\d{1,2}([, .]\d{3}){2}|(\d{2,4}[\/-]){0,2}\d{5,14})/
_END: /(?![^\s,;|)])/
PHRASE: /"[^"]*"/
WORD: /([^\s()",;|、\uff0c\uff1b]|(?<=\d),(?=\d))+/
%ignore /\s+/
"""
QUOTES = str.maketrans("“”„«»「」\uff02\uff08\uff09\uff0a\uff1a", '""""""""()*:')


def search_words(text: str) -> tuple[str, ...]:
    """A text's words in order. Korean is cut into characters too, since it joins endings on."""
    return word_sequence(text if text.isascii() else re.sub(f"[{HANGUL}]", r" \g<0> ", text))


class QueryError(InputError):
    """A query cannot be read. `reason` says why, and `position` at which character, from 0."""

    def __init__(self, reason: str, position: int, text: str = "") -> None:
        self.reason, self.position = reason, position
        start = max(0, position - 40)
        shown = "".join(x if x.isprintable() else " " for x in text[start : position + 40])
        pointer = f"\n  {shown}\n  {' ' * (position - start)}^" if text else ""
        super().__init__(f"The query has a fault at character {position + 1}: {reason}{pointer}")


@dataclass(frozen=True, slots=True)
class Term:
    """Words in a row, or a field's value. One that `is_number` may be a patent's number."""

    text: str
    position: int = field(compare=False)
    field: str = ""
    is_number: bool = False
    depth = 0

    @property
    def words(self) -> list[tuple[str, bool]]:
        """Each word, and whether a star lets it go on."""
        *starred, last = self.text.split("*")
        words = []
        for part in map(search_words, starred):
            words += [(word, at == len(part) - 1) for at, word in enumerate(part)]
        return words + [(word, False) for word in search_words(last)]

    @property
    def code(self) -> str:
        """The IPC or CPC symbol that it spells, if it does."""
        symbol = self.text.upper().replace(" ", "")
        return symbol if CODE.fullmatch(symbol) else ""

    @property
    def is_bare_code(self) -> bool:
        """Whether it has no field, and spells at least a subclass, such as A61B."""
        return not self.field and len(self.code.rstrip("*")) >= len("A61B")

    @property
    def years(self) -> range | None:
        found = YEARS.fullmatch(self.text)
        if not (found and any(found.groups())):
            return None
        return range(int(found[1] or found[2] or 0), int(found[1] or found[3] or 9999) + 1)


@dataclass(frozen=True, slots=True)
class Group:
    """Queries under one operator. For NEAR, at most `distance` words lie between its two parts."""

    operator: Literal["AND", "OR", "NOT", "NEAR"]
    parts: tuple["Query", ...]
    distance: int = 0
    depth: int = 1


Query = Term | Group


def terms_of(query: Query, *, with_negated: bool = True) -> Iterator[Term]:
    if isinstance(query, Term):
        yield query
    elif with_negated or query.operator != "NOT":
        for part in query.parts:
            yield from terms_of(part, with_negated=with_negated)


@lru_cache(maxsize=4096)
def parse_query(text: str) -> Query:
    """Read a query. A list with commas or semicolons means any of its items."""
    from lark import UnexpectedInput

    try:
        if len(text) > LONGEST_QUERY:
            raise QueryError(f"it is longer than {LONGEST_QUERY:,} characters.", LONGEST_QUERY)
        query: Query = _parser().parse(text.translate(QUOTES).rstrip(" ,;"))
        for term in terms_of(query):
            _check(term)
    except QueryError as error:
        raise QueryError(error.reason, error.position, text) from None
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is None:
            reason, position = "this quotation mark is never closed.", error.pos_in_stream or 0
        elif token.type != "$END":
            reason, position = f"{str(token)!r} cannot stand here.", token.start_pos
        elif text.count("(") > text.count(")"):
            reason, position = "a parenthesis is never closed.", len(text)
        else:
            reason, position = "a word must follow.", len(text)
        raise QueryError(reason, position, text) from None
    return query


def parse_label_query(text: str) -> Query:
    """Read a label's query. It must hold for new patents, so it may use only text and codes."""
    query = parse_query(text)
    for term in terms_of(query):
        if term.is_number:
            reason = "a label's query names no patent. If this is no number, put it in quotes."
            raise QueryError(reason, term.position, text)
        if term.field not in ("", "code", *TEXT_FIELDS):
            reason = (
                f"a label's query may use title:, abstract:, claim: and code:, not {term.field}:."
            )
            raise QueryError(reason, term.position, text)
    return query


def check_queries(labels: Iterable[Label], source: str) -> None:
    """Refuse a file of labels that has a faulty query."""
    for label in labels:
        try:
            if label.query:
                parse_label_query(label.query)
        except QueryError as error:
            raise InputError(f"{source}, label {label.id!r}: {error}") from None


def _check(term: Term) -> None:
    rules = {
        "code": (term.code, "write a symbol such as A61B, A61B5 or A61B5/02."),
        "year": (term.years, "write a year or a range, such as 2015..2020."),
        "office": (re.fullmatch("[A-Za-z]{2}", term.text), "write an office's code, such as US."),
        "status": (term.text.lower() in STATUSES, f"a status is one of {', '.join(STATUSES)}."),
        "label": (term.text.strip(), "name a label."),
    }
    is_valid, reason = rules.get(term.field, (term.words, "there is no word to look for here."))
    if not is_valid:
        raise QueryError(reason, term.position)
    if term.field not in rules and (star := re.search(r"(?<![^\W_])\*|\*(?=\w)|[?=$]", term.text)):
        reason = "only a star at the end of a word stands for more letters, as in stent*."
        if star[0] == "=":
            reason = "write a field with a colon, as in title:stent."
        raise QueryError(reason, term.position + star.start())


def _group(operator: Any, parts: list[Query], distance: int = 0) -> Group:
    depth = 1 + max(part.depth for part in parts)
    if depth > DEEPEST:
        raise QueryError(f"it is nested over {DEEPEST} deep.", next(terms_of(parts[0])).position)
    return Group(operator, tuple(parts), distance, depth)


def _in_field(query: Query, name: str) -> Query:
    if isinstance(query, Group):
        if query.operator == "NEAR" and name not in TEXT_FIELDS:
            raise QueryError(f"NEAR cannot be used in {name}:.", next(terms_of(query)).position)
        return replace(query, parts=tuple(_in_field(part, name) for part in query.parts))
    if query.field:
        raise QueryError("one field cannot stand inside another.", query.position)
    return replace(query, field=name, is_number=False)


def _check_can_be_near(query: Query, position: int) -> Query:
    if isinstance(query, Term) and query.field in ("", *TEXT_FIELDS):
        return replace(query, is_number=False)
    if isinstance(query, Term) or query.operator not in ("OR", "NEAR"):
        raise QueryError("NEAR joins words, phrases, or several of those with OR.", position)
    return replace(query, parts=tuple(_check_can_be_near(x, position) for x in query.parts))


class _TreeBuilder:
    """Lark calls these with the parts of each rule, as it reads."""

    def word(self, parts: list[Any]) -> Query:
        [token] = parts
        if FOREIGN.fullmatch(token):
            raise QueryError("the operators are AND, OR, NOT and NEAR/3.", token.start_pos)
        if token.upper() in ("AND", "OR", "NOT"):
            raise QueryError(f"{str(token)!r} cannot stand here.", token.start_pos)
        return Term(str(token), token.start_pos)

    def phrase(self, parts: list[Any]) -> Query:
        return Term(parts[0][1:-1], parts[0].start_pos + 1)

    def number(self, parts: list[Any]) -> Query:
        return Term(str(parts[0]), parts[0].start_pos, is_number=True)

    def in_field(self, parts: list[Any]) -> Query:
        token, query = parts
        if (name := OTHER_NAMES.get(token[:-1].lower(), token[:-1].lower())) not in FIELDS:
            raise QueryError(f"the fields are {', '.join(FIELDS)}.", token.start_pos)
        return _in_field(query, name)

    def near(self, parts: list[Any]) -> Query:
        query: Query = parts[0]
        for token, other in zip(parts[1::2], parts[2::2], strict=True):
            if (distance := int(token[5:15])) > FARTHEST:
                raise QueryError(f"NEAR takes at most {FARTHEST} words.", token.start_pos)
            pair = [_check_can_be_near(each, token.start_pos) for each in (query, other)]
            query = _group("NEAR", pair, distance)
        return query

    def negation(self, parts: list[Any]) -> Query:
        return _group("NOT", parts[1:])

    def all(self, parts: list[Query]) -> Query:
        return _group("AND", parts)

    def any(self, parts: list[Query]) -> Query:
        return _group("OR", parts)


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(GRAMMAR, parser="lalr", lexer="basic", transformer=_TreeBuilder())
