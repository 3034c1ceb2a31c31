"""Labels that look like a slip of the keyboard for a commoner one."""

import re
from collections.abc import Iterator, Mapping, Sequence

from patsynth_core.taxonomy import Taxonomy

SHORTEST_WORD = 5
RARE_COUNT, RARE_SHARE = 2, 0.1


def likely_slips(
    taxonomy: Taxonomy, counts: Mapping[str, int], texts: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Pairs of a label and the commoner one that was probably meant.

    They differ in punctuation, in a plural or in their parent, or else the label is rare and has
    one wrong letter, in a word that no patent uses. So `Adsorption` is no slip for `Absorption`.
    """
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    ranked = sorted(taxonomy, key=lambda label: -counts.get(label.id, 0))
    names = ["".join(_words(label.name)) for label in ranked]
    vocabulary: set[str] = set()
    for rank, label in enumerate(ranked):
        for _, distance, at in process.extract(
            names[rank], names[:rank], scorer=OSA.distance, score_cutoff=1, limit=None
        ):
            other = ranked[at]
            if label.parent != other.parent and (
                distance or None not in (label.parent, other.parent)
            ):
                continue
            if other.id in taxonomy.with_ancestors([label.id]) or other.parent == label.id:
                continue
            if distance:
                own = set(_words(label.name)) - set(_words(other.name))
                meant = set(_words(other.name)) - set(_words(label.name))
                is_rare = counts.get(label.id, 0) <= max(RARE_COUNT, RARE_SHARE * counts[other.id])
                if not is_rare or not _are_long_words(own, meant):
                    continue
                vocabulary = vocabulary or {word for text in texts for word in _words(text)}
                if own <= vocabulary:
                    continue
            yield label.id, other.id
            break


def _words(text: str) -> list[str]:
    """The words in the singular. `C++` and `C#` keep their signs."""
    words = re.findall(r"[^\W_]+[+#]*|[<>=]", text.casefold().replace("&", " and "))
    return [_singular(word) if word[-1] == "s" and len(word) > 3 else word for word in words]


def _singular(word: str) -> str:
    return f"{word[:-3]}y" if word.endswith("ies") else word[:-1]


def _are_long_words(own: set[str], meant: set[str]) -> bool:
    return all(word.isalpha() for word in own | meant) and any(
        len(word) >= SHORTEST_WORD for word in own | meant
    )
