"""How people write yes, no and "no label"."""

import re
import unicodedata
from enum import Enum
from functools import lru_cache

from patsynth_readers.values import PLACEHOLDERS

LONGEST_ANSWER = 40
# However a spreadsheet formats them: `1.00`, `1E+00`, and `(1)` or `1-` for minus one.
ZERO_OR_ONE = re.compile(r"[-+(\u2212]?([01])(?:[.,]0{1,2}|(?:[.,]0+)?e\+?0+)?[-)]?")


class Says(Enum):
    """`NO` covers "none" too. `NOTHING` is an empty cell, and `UNSURE` is no answer either."""

    YES = "yes"
    NO = "no"
    UNSURE = "unsure"
    NOTHING = "nothing"


def answer_key(text: str) -> str:
    """The form in which answers are compared: `Not-Relevant.` is `notrelevant`."""
    folded = unicodedata.normalize("NFKC", text).casefold().strip().rstrip("\ufe0f")
    if number := ZERO_OR_ONE.fullmatch(folded):
        return "-1" if number[1] == "1" and re.search(r"^[-(\u2212]|-$", folded) else number[1]
    return re.sub(r"[\s_()\[\]<>!-]|\.$", "", folded) or folded


def _keys(spellings: str) -> frozenset[str]:
    return frozenset(map(answer_key, spellings.split(",")))


# These say what their column is about, whatever its header.
RELEVANT = _keys(
    """relevant, is relevant, in scope, on topic, include, included, pertinent, pertinente,
    relevante, rilevante, релевантно, 相关, 相關, 該当, 適合, 관련, 관련 있음, 유효"""
)
IRRELEVANT = _keys(
    """not relevant, non relevant, irrelevant, unrelevant, no relevant, out of scope, not in scope,
    off topic, exclude, excluded, nicht relevant, non pertinent, non pertinente, hors sujet,
    no relevante, não relevante, irrelevante, non rilevante, нерелевантно, 不相关, 无关, 不相關,
    非該当, 不適合, 対象外, 무관, 관련 없음, 비유효"""
)
YES = RELEVANT | _keys("yes, true, ja, wahr, oui, vrai, sí, sì, sim, verdadero, да, 是, はい, 예")
NO = IRRELEVANT | _keys(
    "no, false, nein, falsch, non, faux, não, nao, falso, нет, 否, いいえ, 아니오, 아니요"
)
NONE = _keys(
    """none, no label, no labels, no category, no class, no tag, no tags, no topic, no match,
    none of these, none of them, none of the above, none apply, nothing, not applicable, keine,
    kein label, keine kategorie, aucun, aucune, ninguno, ninguna, nenhum, nenhuma, nessuno,
    nessuna, 无, 無, なし, 該当なし, 없음, 해당 없음"""
)
UNSURE = _keys(
    """?, ??, ???, maybe, perhaps, unsure, not sure, unclear, uncertain, undecided, tbd, todo,
    to check, to review, unread, not read, not reviewed, unreviewed, unlabelled, unlabeled, yes?,
    no?, vielleicht, unklar, peut-être, 待定, 保留, 보류"""
)
# Among classes these are classes: `Y` is a section of the CPC, `Si` silicon, `1` a cluster.
YES_MARKS = _keys("x,\N{MULTIPLICATION SIGN},✓,✔,✅,☑,☒,✗,✘,√,●,○,◯,◎,+,1,y,j,si,o,r")
YES_MARKS |= _keys("keep, hit, positive, pos, seed")
MINUS_ONE = _keys("-1")
ZERO = _keys("0")
NEGATIVE = _keys("negative, negatives, neg, antiseed")
NO_MARKS = MINUS_ONE | ZERO | NEGATIVE | _keys("n, nr, ❌, drop, discard, miss")
NO_MARKS |= _keys("noise, 노이즈, ノイズ, 噪音, 噪声")
# Crosses tick a box, but beside a circle or a tick they mean no.
CROSSES = _keys("x,\N{MULTIPLICATION SIGN},✗,✘")
CIRCLES_AND_TICKS = _keys("o,○,◯,◎,✓,✔,√")
EMPTY = frozenset(map(answer_key, PLACEHOLDERS | {"☐"})) - NONE - {"na"}


def says(cell: object, *, marks: bool = True) -> Says | None:
    """What a cell answers, or None if it holds something else.

    Without `marks`, only whole words count, as befits a column that also holds classes.
    """
    return Says.NOTHING if cell is None else _says(str(cell)[:LONGEST_ANSWER], marks)


@lru_cache(maxsize=4096)
def _says(text: str, marks: bool) -> Says | None:
    key = answer_key(text)
    if key in EMPTY or text.strip() in ("NA", "<NA>"):  # from R and pandas; `Na` is sodium
        return Says.NOTHING
    if key in YES or (marks and key in YES_MARKS):
        return Says.YES
    if key in NO or key in NONE or (marks and key in NO_MARKS):
        return Says.NO
    return Says.UNSURE if key in UNSURE else None
