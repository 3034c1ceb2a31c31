"""Finding the names of labels in a text."""

import re
from collections.abc import Iterable

from patsynth_core.taxonomy import Label
from patsynth_core.words import BY_CHARACTER

SHORTEST_TELLING_WORD = 4
# Anywhere but between two letters of one word. In Chinese, a word may end at any character.
EDGE = rf"(?!(?<=[^\W{BY_CHARACTER}])[^\W{BY_CHARACTER}])"
# What names of labels have that have no subject: "Class 3", or a column called "relevant".
FILLERS = re.compile(
    r"\b(class|category|label|group|topic|code|relevant|relevance|include|included|scope|yes|"
    r"keep|hit|match|decision|target)\b"
)


def says_something(label: Label) -> bool:
    """Whether its name or scope note has a word, as a code such as A61B5/00 or 1.2 has not."""
    text = FILLERS.sub("", f"{label.name} {label.description}".casefold().replace("_", " "))
    return bool(re.search(r"(?<!\w)[^\W\d]{3,}(?!\w)|[\u2e80-\ud7ff]{2}", text))


def name_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Matches any of the names as whole words, in any case, singular or plural."""
    forms = {_either_number(name) for name in names if name.strip()}
    longest_first = sorted(forms, key=lambda form: (-len(form), form))
    return re.compile(f"{EDGE}(?:{'|'.join(longest_first) or '(?!)'}){EDGE}", re.IGNORECASE)


def _either_number(name: str) -> str:
    phrase = " ".join(name.lower().split())
    if stem := re.fullmatch(r"(.{2,})(?:y|ies)", phrase):
        base, ending = stem[1], "(?:y|ys|ies)"
    elif stem := re.fullmatch(r"(.+(?:ss|x|ch|sh))(?:es)?", phrase):
        base, ending = stem[1], "(?:es)?"
    else:
        base, ending = re.sub(r"(?<=\w{3})s$", "", phrase), "(?:e?s)?"
    return r"\s+".join(map(re.escape, base.split())) + ending


def scrub(text: str, names: Iterable[str]) -> str:
    """Blank out the names, and each longer word of them."""
    whole = list(names)
    words = re.findall(rf"\w{{{SHORTEST_TELLING_WORD},}}", " ".join(whole))
    return name_pattern([*whole, *words]).sub("[...]", text)
