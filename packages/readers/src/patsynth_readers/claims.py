"""The first claim that is not cancelled, out of a cell with all the claims."""

import re
from functools import lru_cache

from patsynth_readers.prose import is_no_text, unprinted_prose, versions_of
from patsynth_readers.values import leaves

PREAMBLE = re.compile(
    r"(?:what (?:is|we|i) claim(?:ed)?(?: is)?|(?:we|i) claim|(?:the )?invention claimed is"
    r"|it is claimed|(?:patent ?)?claims?|(?:patent)?ansprüche|revendications)"
    r"\s*(?:[:\n]|(?=1\.))\s*"
    r"|(?:\(57\))?【特許請求の範囲】\s*",
    re.IGNORECASE,
)
WORD = r"(?:claims?|청구항|請求項|权利要求)"
BRACKETED = re.compile(rf"[\[【]{WORD}\s?\d{{1,4}}[\]】]|청구항 ?\d{{1,4}}(?:항?[.:]|(?=\s))", re.I)
RANGE = r"\d{1,4}(?:\.?\s?(?:[-\u2013\u2014~,]|to|through|and)\s?\d{1,4}){0,20}"
GONE = r"(?:cancell?ed|deleted|삭제|削除|删除|gestrichen|supprimée?)"
CANCELLED = re.compile(
    rf"[\s|;]*+(?:[\[【]?(?:{WORD}\s?)?{RANGE}[\]】]?[\s.:)]*+(?:(?:are|is|have been) )?)?"
    rf"(?:[(\[\uff08](?:\w+ )?{GONE}[)\]\uff09]|{GONE}(?![ \t]*+[^\W\d]))[\s.;|。]*+",
    re.IGNORECASE,
)
NUMBER = re.compile(r"(?:claim )?(\d{1,4})\s?([.)、:\uff0e])(?!\d)", re.IGNORECASE)
STATUS = re.compile(
    r"\((?:original|new|withdrawn|(?:currently |previously )?(?:amended|presented))\):?\s*", re.I
)
DIGIT = re.compile(r"\d")
LONGEST_LEAD = 20
DEPENDENT = re.compile(r"(?:\n|(?<=[a-z)]\.) )(?:The|An?) [^\n.]{0,150}\b[Cc]laim \d")


def first_claim_of(cell: object) -> str:
    cell = unprinted_prose(cell)
    if isinstance(cell, list | tuple | dict):
        return _first_of_list(cell)
    versions = versions_of(cell)
    if len(versions) > 1:
        versions = [each for each in versions if each.english] or versions
    return _first(versions[0].text) if versions else ""


def _first_of_list(claims: object) -> str:
    """The first claim of a list. Its items may be whole claims, or the lines of claims."""
    lines: list[str] = []
    for line in leaves(claims):
        if lines or first_claim_of(line):
            lines.append(line)
            if line.endswith((".", "。")) and not NUMBER.fullmatch(line):
                break
    return first_claim_of("\n".join(lines))


def _first(text: str) -> str:
    start = preamble.end() if (preamble := PREAMBLE.match(text)) else 0
    while cancelled := CANCELLED.match(text, start):
        start = cancelled.end()
    text = text[start:]
    if bracketed := BRACKETED.match(text):
        text = text[bracketed.end() :]
        following = _next_bracketed(text, bracketed[0][0])
    else:
        numbered = NUMBER.match(text)
        pattern = _next_claim(int(numbered[1]), numbered[2]) if numbered else _next_claim(1, "")
        # The pattern is slow, and what it finds has a digit within its first few characters.
        start = numbered.end() if numbered else 0
        digit = DIGIT.search(text, start)
        following = digit and pattern.search(text, max(start, digit.start() - LONGEST_LEAD))
    claim = text[: following.start() if following else None]
    if "laim " in claim and (dependent := DEPENDENT.search(claim)) and dependent.start() > 5:
        claim = claim[: dependent.start()]
    claim = claim.strip().rstrip("| ")
    if "(" in claim and (status := STATUS.search(claim, 0, 45)):
        claim = claim[: status.start()] + claim[status.end() :]
    # Some services give the number of claims under this header.
    return "" if claim.isdigit() or is_no_text(claim) else claim


def _next_bracketed(text: str, opening: str) -> re.Match[str] | None:
    return next((each for each in BRACKETED.finditer(text) if each[0][0] == opening), None)


@lru_cache(maxsize=256)
def _next_claim(number: int, sign: str) -> re.Pattern[str]:
    """The pattern of where the claim after `number` starts: not `FIG. 2.`, `1.2 m` or `2)`."""
    signs = re.escape(sign) if sign else "[.)、]"
    following = rf"(?:[Cc]laims? )?{number + 1}"
    after_a_stop = r"(?<=[.。])(?<!(?i:fig)\.)(?<!(?i:figs)\.)(?<!No\.)(?:\s{1,9}|(?<!\d\.))"
    return re.compile(
        # Looking ahead first spares most letters the tests of what stands behind them.
        rf"(?=[\d|Cc]|\s[\s\dCc])(?:(?:{after_a_stop}|\n\s{{0,9}}|\|\s?){following}"
        rf"(?:\s?{signs}\s{{0,9}}[(\[]?[^\W\d]|\.?\s?[-\u2013]\s?\d{{1,4}}[.:]?\s?\()"
        rf"|{after_a_stop}\d{{1,3}}{signs} (?:(?:The|An?) [a-z]|\((?i:cancel))"
        rf"|(?<![.\d]) {following}{signs} (?:The|An?) [^\n.]{{0,150}}\bclaim {number}\b)"
    )
