"""Labels as people write them, matched to the labels of a taxonomy."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers.codes import levels
from patsynth_readers.phrases import listed, quoted
from patsynth_readers.settings import CodeDepth
from patsynth_readers.values import fold

PATH_SEPARATOR = " > "
# Not the sign in "Voltage >5 kV" or "Power > 5 kW".
STEP = re.compile(
    r"\s?(?:->|>>|[>\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}→])\s?+(?!=|[\d.]+ ?\w{0,3}$)"
)
COMMA = re.compile(r"[,\N{FULLWIDTH COMMA}、](?![^()]{0,200}\))")
WHOLE_FLOAT = re.compile(r"(-?\d+)\.0")
SLASH = re.compile(r"[/\\](?![^()]{0,200}\))")
NEAR_MISS = 80


def steps(path: str) -> list[str]:
    return [step.strip() for step in STEP.split(path) if step.strip()]


def comma_parts(text: str) -> list[str]:
    return [part.strip() for part in COMMA.split(text) if part.strip()]


@lru_cache(maxsize=4096)
def label_key(text: str) -> str:
    """The form in which labels are compared. `1.0`, as pandas may write it, is the class `1`."""
    return fold(">".join(steps(whole[1] if (whole := WHOLE_FLOAT.fullmatch(text)) else text)))


def closest(text: str, known: Iterable[str]) -> str | None:
    from rapidfuzz import fuzz, process

    found = process.extractOne(
        text, list(known), scorer=fuzz.ratio, processor=label_key, score_cutoff=NEAR_MISS
    )
    return found[0] if found else None


class LabelMatcher:
    """Finds labels by id, name or path. Names may hold the signs that separate labels."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._spellings: dict[str, str] = {}
        self._meanings: dict[tuple[str, ...], list[str]] = {}
        for label in taxonomy:
            line = [label]
            while (parent := line[0].parent) is not None:
                line.insert(0, taxonomy[parent])
            for start in {0, max(0, len(line) - 2), len(line) - 1}:
                self._learn(PATH_SEPARATOR.join(each.name for each in line[start:]), label.id)
                self._learn(PATH_SEPARATOR.join(each.id for each in line[start:]), label.id)
        for label in taxonomy:
            self._meanings[_key(_pieces(label.id))] = [label.id]
        # Unless a label is so named, `Parent/Child` is a path and `A61B5` the group `A61B5/00`.
        for spelling in (each for each in self._spellings if re.search(r" > |/00$", each)):
            for other in (spelling.replace(PATH_SEPARATOR, "/"), spelling.removesuffix("/00")):
                self._meanings.setdefault(
                    _key(_pieces(other)), self._meanings[_key(_pieces(spelling))]
                )
        self._longest = max(map(len, self._meanings), default=1)

    def _learn(self, spelling: str, label_id: str) -> None:
        self._spellings[spelling] = label_id
        meanings = self._meanings.setdefault(_key(_pieces(spelling)), [])
        if label_id not in meanings:
            meanings.append(label_id)

    def match(self, written: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
        """The ids of the labels written, and whatever stands for no single label."""
        whole = [self._meanings.get(_key(_pieces(each)), []) for each in written]
        if all(len(meanings) == 1 for meanings in whole):
            return tuple(dict.fromkeys(meanings[0] for meanings in whole)), []
        pieces = [piece for each in written for piece in _pieces(each)]
        keys = _key(pieces)
        found, unknown = [], []
        start = 0
        while start < len(pieces):
            ends = range(min(start + self._longest, len(pieces)), start, -1)
            end = next((end for end in ends if keys[start:end] in self._meanings), start + 1)
            if len(meanings := self._meanings.get(keys[start:end], [])) == 1:
                found.append(meanings[0])
            else:
                unknown.append(", ".join(pieces[start:end]))
            start = end
        return tuple(dict.fromkeys(found)), unknown

    def one(self, written: str) -> str:
        """The id of the one label that is meant."""
        found, unknown = self.match([written])
        if unknown or len(found) != 1:
            raise InputError(self.complaint(written))
        return found[0]

    def from_codes(self, codes: Iterable[str], depth: CodeDepth) -> tuple[str, ...]:
        """For each code, its deepest level that is a label. Codes of other fields give none."""
        found: list[str] = []
        for code in codes:
            meanings = (self._meanings.get((fold(level),)) for level in levels(code, depth))
            found += next(filter(None, meanings), [])
        return tuple(dict.fromkeys(found))

    def likely(self, unknown: str) -> list[str]:
        if several := self._meanings.get(_key(_pieces(unknown))):
            return several
        near = closest(unknown, self._spellings)
        return [near] if near else []

    def complaint(self, unknown: str) -> str:
        likely = self.likely(unknown)
        if len(likely) > 1:
            return (
                f"{quoted(unknown)} is the name of several labels. Write one of {listed(likely)}."
            )
        guess = f" Did you mean {quoted(likely[0])}?" if likely else ""
        return f"{quoted(unknown)} is not a label of the taxonomy.{guess}"


def _pieces(text: str) -> list[str]:
    return comma_parts(re.sub(r"[;|]", ",", text))


def _key(pieces: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(label_key, pieces))


def derive_taxonomy(written: Mapping[str, int]) -> Taxonomy:
    """Every label written, and its parents. Of several spellings, the commonest is kept."""
    spellings: dict[tuple[str, ...], Counter[str]] = {}
    for path, count in written.items():
        names = steps(path)
        for depth, name in enumerate(names, start=1):
            spellings.setdefault(tuple(map(label_key, names[:depth])), Counter())[name] += count
    labels: dict[tuple[str, ...], Label] = {}
    for key in sorted(spellings):
        name = spellings[key].most_common(1)[0][0]
        parent = labels[key[:-1]].id if key[:-1] else None
        labels[key] = Label(f"{parent}{PATH_SEPARATOR}{name}" if parent else name, name, parent)
    return Taxonomy(sorted(labels.values(), key=lambda label: label.id))


def slash_paths(written: Collection[str]) -> dict[str, tuple[str, ...]]:
    """For each label written as `Parent/Child`, its parents and itself as paths.

    Slashes separate levels only if most labels that have one start with a parent, which is a name
    that stands alone or before several children. If none stands alone, most of all the labels must
    be such paths. Otherwise `Shredding/Crushing` is one name.
    """
    if any(len(steps(label)) > 1 for label in written):
        return {}
    parts = {label: [x.strip() for x in SLASH.split(label) if x.strip()] for label in written}
    keys = {tuple(map(fold, names)) for names in parts.values() if names}
    starts = Counter(key[:depth] for key in keys for depth in range(1, len(key) + 1))
    slashed = [key for key in keys if len(key) > 1]
    # In `AC/DC` beside `DC/AC`, and in `A61B5/00`, nothing is a child.
    children = [
        x for x in slashed if starts[x[:1]] > 1 and x[1:2] not in starts and not x[1].isdigit()
    ]
    has_lone_parent = any(x[:1] in keys for x in children)
    if len(children) < 2 or len(children) <= len(slashed if has_lone_parent else keys) / 2:
        return {}
    paths = {}
    for label, names in parts.items():
        key = tuple(map(fold, names))
        parents = 1 + sum(starts[key[:depth]] > 1 for depth in range(2, len(key)))
        levels = [*names[:parents], "/".join(names[parents:])]
        if len(names) > 1:
            paths[label] = tuple(PATH_SEPARATOR.join(levels[: at + 1]) for at in range(len(levels)))
    return paths


def split_comma_lists(cells: Mapping[tuple[str, ...], int]) -> tuple[Counter[str], list[str]]:
    """Count the labels in cells that no taxonomy explains, and say how commas were read.

    A comma separates labels if what stands beside it is also met elsewhere. Where the file has
    another separator, every part must be met as a label of its own.
    """
    written: Counter[str] = Counter()
    for cell, count in cells.items():
        written.update(dict.fromkeys(cell, count))
    parts = {text: set(_key(comma_parts(text))) for text in written}
    alone = {key for keys in parts.values() if len(keys) == 1 for key in keys}
    met = Counter(key for keys in set(map(frozenset, parts.values())) for key in keys)
    has_separators = any(len(cell) > 1 for cell in cells)
    labels: Counter[str] = Counter()
    doubts: dict[bool, list[str]] = {True: [], False: []}
    for text, keys in parts.items():
        is_list = keys <= alone or (not has_separators and any(met[key] > 1 for key in keys))
        labels.update(dict.fromkeys(comma_parts(text) if is_list else [text], written[text]))
        if len(keys) > 1 and not keys <= alone and not (is_list and keys & alone):
            doubts[is_list].append(text)
    return labels, [
        f"Commas in {listed(texts, 3)} were taken {reading}. If that is wrong, put semicolons "
        "between labels, or list the labels in a file for --labels FILE."
        for is_list, reading in ((True, "to separate labels"), (False, "as part of the name"))
        if (texts := doubts[is_list])
    ]
