"""Finding the papers that a patent's inventors wrote, through an index on people."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

LEAST_PEOPLE, MOST_PAPERS = 2, 500
# Four inventors in five must be among the authors.
ONE_MAY_BE_MISSING_IN = 5
SUFFIXES = {"jr", "sr", "ii", "iii", "iv", "phd", "md", "dr", "prof"}


def person_key(name: str) -> str:
    """Surname and first initial, without case or accents, so no list of aliases is needed.

    Understands "Anna M. Hätty", "Hätty, Anna" and "Hatty AM".
    """
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    parts = [words for part in plain.split(",") if (words := _words(part))]
    if not parts:
        return name
    first = parts[0]
    if len(parts) > 1:
        surname, given = first[-1], parts[1][0]
    elif len(first) > 1 and first[-1].isupper() and len(first[-1]) < 3 and not plain.isupper():
        surname, given = first[-2], first[-1]
    else:
        surname, given = first[-1], first[0]
    return f"{surname} {given[0]}".casefold()


def _words(text: str) -> list[str]:
    words = (re.sub(r"\W", "", word) for word in text.split())
    return [word for word in words if word and word.lower() not in SUFFIXES]


class AuthorIndex:
    def __init__(self, authors: Iterable[Sequence[str]]) -> None:
        self._authors: list[frozenset[str]] = []
        self._papers: defaultdict[str, list[int]] = defaultdict(list)
        for position, names in enumerate(authors):
            self._authors.append(keys := frozenset(map(person_key, names)))
            for key in keys if len(names) >= LEAST_PEOPLE else ():
                self._papers[key].append(position)

    def papers_by(self, inventors: Sequence[str]) -> list[int]:
        """The papers that have nearly all the inventors as authors, those with the most first.

        A paper may lack only a few of them, so it has one of the rarest. The long lists of common
        names are never walked.
        """
        if len(inventors) < LEAST_PEOPLE:
            return []
        keys = sorted(map(person_key, inventors), key=lambda key: len(self._papers.get(key, ())))
        spare = len(keys) // ONE_MAY_BE_MISSING_IN
        missing = {
            paper: sum(key not in self._authors[paper] for key in keys)
            for rare in keys[: spare + 1]
            for paper in self._papers.get(rare, ())
        }
        ranked = sorted(missing, key=lambda paper: (missing[paper], paper))
        return [paper for paper in ranked if missing[paper] <= spare][:MOST_PAPERS]
