"""The pieces of a sentence that the check compares."""

from dataclasses import dataclass
from typing import Literal

from patsynth_draft.text import stem

Kind = Literal["function", "word", "negation", "direction", "material", "number"]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def stem_set(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


FUNCTION_WORDS = word_set(
    """a about accordingly additionally again all almost along already also although am among an
    and another any approximately are around as at be because been being between both but by can
    could did do does due during e each eg either etc even ever every finally for from further
    furthermore g generally had has have having he hence her here his how however i ie if in into is
    it its itself just lastly least likewise may might moreover most much must nearly nevertheless
    next now of often on once one only onto or other others otherwise our over own per rather
    respectively roughly s several shall she should similarly since so some still such than that the
    their them then there thereby therefore these they this those though through throughout thus to
    together too toward towards typically under until up upon us usually very via was we well were
    what when where whereas whereby whether which while who whose will with within would yet"""
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Token:
    """A word, a material or a number with its unit. Tokens that mean the same share a `key`.

    Rivals share a `family`: a number's is its dimension, and "higher" has that of "lower".
    """

    start: int
    end: int
    kind: Kind
    key: str
    family: str = ""
