"""The key phrases of a cluster's titles, and a name and a search query made of them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np

from patsynth_core.arrays import Bools, Floats, unit_rows
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.queries import TextIndex, parse_query
from patsynth_core.words import UNSPACED, count_known, first_words, word_sequence

FEWEST_PATENTS, CANDIDATES, MOST_TERMS, TITLE_WORDS = 3, 25, 8, 30
MOST_WORDS, MOST_CHARACTERS, EVERYWHERE = 3, 6, 0.25
# A name's second phrase must score this share of its first.
SECOND_PHRASE = 0.55
# So much of what all patents mean is taken from what a cluster means.
COMMON_SHARE = 0.6
BOUNDARY = re.compile(
    r"[^\w\s-]|\s-\s|一种|及其|方法|装置|系统|用于|基于|具有|及び|[的及和与\u3041-\u309f]"
)
CHARACTER = re.compile(f"[{UNSPACED}]")
FILLER = frozenset(
    """a an and as at by for from in into its of on or same such that the their thereof therefor to
    which with without via is are has have having be using used use uses based comprises comprising
    comprise including includes involves containing provided useful capable new novel improved kind
    type method methods system systems device devices apparatus apparatuses assembly assemblies
    arrangement equipment related associated one first second least
    der die das des dem den ein eine einer eines einem einen und oder für mit von zum zur zu aus im
    verfahren vorrichtung le la les un une de du et ou pour avec dans par en au aux procédé
    dispositif système el los las una para con del por método procedimiento dispositivo
    sistema 및 제조방법 방법 장치 시스템""".split()  # noqa: SIM905
)


def title_of(patent: Document) -> str:
    return first_words(patent.title or patent.text, TITLE_WORDS)


def phrases_of(title: str) -> Iterator[str]:
    """Runs of a few words, or of a few Chinese characters, that no filler word interrupts."""
    for part in BOUNDARY.split(title):
        for kind, group in groupby(word_sequence(part), _kind):
            run, (gap, fewest, most) = list(group), kind
            for size in range(fewest, most + 1):
                yield from (gap.join(run[at : at + size]) for at in range(len(run) - size + 1))


def _kind(word: str) -> tuple[str, int, int]:
    """What joins such words into a phrase, and the fewest and the most of them in one."""
    if CHARACTER.match(word):
        return "", 2, MOST_CHARACTERS
    is_filler = word in FILLER or word.isdigit() or len(word) < 2
    return " ", 1, 0 if is_filler else MOST_WORDS


def _stems(phrase: str) -> set[str]:
    return {word.removesuffix("s")[:4] for word in word_sequence(phrase)}


class KeyPhrases:
    """The phrases that several of these patents have in their titles."""

    def __init__(self, patents: Sequence[Document], embeddings: Floats, embed: Embed) -> None:
        found = [dict.fromkeys(phrases_of(title_of(each))) for each in patents]
        counts = Counter(phrase for phrases in found for phrase in phrases)
        fewest = min(FEWEST_PATENTS, 1 + len(patents) // 25)
        self._phrases = [phrase for phrase, count in counts.items() if count >= fewest]
        columns = {phrase: at for at, phrase in enumerate(self._phrases)}
        self._has, self._embed = count_known(found, columns), embed
        self._index, self._vectors = TextIndex(patents), embeddings

    def candidates(self, members: Bools) -> dict[str, float]:
        """The phrases that the members have and others lack, scored by the overlap of the sets."""
        inside, total = self._has[members].getnnz(axis=0), self._has.getnnz(axis=0)
        is_everywhere = (total > EVERYWHERE * len(members)) & (2 * inside < total)
        marking = inside / np.sqrt(total * members.sum()) * ~is_everywhere
        best = np.argsort(-marking, kind="stable")[:CANDIDATES]
        return {self._phrases[at]: float(marking[at]) for at in best if marking[at]}

    def ranked(self, members: Bools) -> dict[str, float]:
        """Score the candidates, also by how near their meaning is to the members'."""
        if not (phrases := list(marking := self.candidates(members))):
            return {}
        own, common = unit_rows(np.array([self._vectors[x].mean(axis=0) for x in (members, ...)]))
        meaning = np.maximum(self._embed(phrases) @ (own - COMMON_SHARE * common), 0.01)
        length = [1.0 if " " in x or len(CHARACTER.findall(x)) > 2 else 0.7 for x in phrases]
        scores = np.array(list(marking.values())) * meaning * length
        return {phrases[at]: float(scores[at]) for at in np.argsort(-scores, kind="stable")}

    def query(self, phrases: Collection[str], members: Bools) -> str:
        """Join phrases with OR, adding each time the one that raises the F0.5 most."""
        terms = [f'"{phrase}"' if " " in phrase else phrase for phrase in phrases]
        terms = [term for term in terms if term not in ("not", "near")]
        hits = {term: self._index.find(parse_query(term)) for term in terms}
        chosen, found = list[str](), np.zeros_like(members)

        def merit(marks: Bools) -> float:
            return float(1.25 * (marks & members).sum() / (marks.sum() + 0.25 * members.sum()))

        while hits and len(chosen) < MOST_TERMS:
            best = max(hits, key=lambda term: merit(found | hits[term]))
            if merit(found | hits[best]) <= merit(found):
                break
            chosen.append(best)
            found |= hits.pop(best)
        return " OR ".join(chosen)


def distinct(phrases: Collection[str]) -> list[str]:
    """Leave out each phrase that shares a word with an earlier one."""
    kept, seen = [], set[str]()
    for phrase in phrases:
        if seen.isdisjoint(stems := _stems(phrase)):
            kept.append(phrase)
            seen |= stems
    return kept


def name_from(scores: dict[str, float]) -> str:
    """The best phrase, with the second if that is nearly as good."""
    best = distinct(scores)[:2]
    good = (each for each in best if scores[each] >= SECOND_PHRASE * scores[best[0]])
    return " and ".join(good).capitalize() or "Other"
