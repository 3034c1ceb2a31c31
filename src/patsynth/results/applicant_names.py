"""Which spellings are certainly one applicant, and which applicants may be one group."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from patsynth_readers.applicants import LEGAL_FORMS
from patsynth_readers.families import first_linked

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Those that follow a person's name tell one person from another.
COMMON_FORMS = LEGAL_FORMS - {"jr", "sr", "ii", "iii"}
# The offices write `BOSCH GMBH ROBERT`, so these may also stand inside a name.
INNER_FORMS = {"gmbh", "ag", "kg", "kgaa", "inc", "corp", "ltd", "llc", "plc", "bv", "nv", "spa"}
LONG_FORMS = re.compile(
    r"\b(?:kabushiki ?[kg]aisha|public limited company|limited liability company|aktiebolage?t?"
    r"|aktiengesellschaft|spolka akcyjna|spolka z ograniczona odpowiedzialnoscia|societe anonyme"
    r"|akciova spolecnost|gesellschaft mit beschrae?nkter haftung)\b"
    r"|(?<=gmbh) and co\b|(?<= [a-z]g) and co\b|(?<= se) and co\b"
    r"|株式会社|\(株\)|(?:简化|股份|有限|责任|两合)*公司|주식회사|\(주\)"
)
ABBREVIATED = """
    univ:university,universitat,universitaet,universite,universidad,universita,universiteit
    inst:institute,institut,instituto tech:technology,technologies,technol co:company
    ind:industries,industry,industrial,industrie int:international,intl mfg:manufacturing
    lab:laboratory,laboratories,labs res:research sys:systems,syst chem:chemical,chemicals
    nat:national,natl sci:science,sciences eng:engineering elec:electric hldg:holding,holdings
    found:foundation acad:academy gen:general dev:development ges:gesellschaft soc:societe,society
    pharm:pharmaceutical,pharmaceuticals prod:products grp:group"""
ABBREVIATIONS = {
    word: short
    for short, words in (each.split(":") for each in ABBREVIATED.split())
    for word in words.split(",")
}
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
TWO_SCRIPTS = [
    re.compile(rf"([{CJK}][{CJK}()]{{2,}})[\s/(]+([a-z][^{CJK}]+)"),
    re.compile(rf"([a-z][^{CJK}]+?)[\s/(]+([{CJK}][{CJK}()]{{2,}})"),
]
GROUP_ENDING = re.compile(r"(?:集团|控股|总| grp| hldg)+$")
# Many unrelated applicants begin with these.
COMMON_BEGINNINGS = """
    aircraft advanced american applied asia beijing british canadian changsha chengdu china chinese
    chongqing deutsche digital dongguan east european first foshan fujian global green guangdong
    guangzhou hangzhou harbin hefei henan hubei hunan japan jiangsu korea medical micro nanjing
    ningbo nippon north northern open pacific power precision qingdao royal saint shandong shanghai
    shenzhen sichuan smart south southern state suzhou taiwan tianjin tokyo united universal west
    western wuhan wuxi xiamen xian zhejiang anhui koninklijke
    compagnie"""
COMPANY_WORDS = {"tech", "ind", "sys", "hldg", "grp", "mfg", "elec", "int"}


@cache
def _legal_forms() -> frozenset[str]:
    """Cleanco's forms without spaces and dots. Its two-letter ones are too often a name."""
    from cleanco.clean import get_unique_terms

    forms = ("".join(_words(each)) for each in get_unique_terms() if "&" not in each)
    return COMMON_FORMS | {x for x in forms if len(x) > 2} - {"private", "andco"} | {"spj", "spk"}


def _words(name: str) -> list[str]:
    from cleanco.clean import remove_accents

    text = unicodedata.normalize("NFC", name if name.isascii() else remove_accents(name))
    text = re.sub("[&+]", " and ", re.sub("[./']", "", text)).replace(",", " ")
    words = re.findall(r"\w+", LONG_FORMS.sub(" ", " ".join(text.split())))
    return [ABBREVIATIONS.get(word, word) for word in words if word != "the"]


@lru_cache(maxsize=4096)
def _base_name(name: str) -> tuple[str, ...]:
    """The words of a name in lower case, less its legal form.

    `Merck & Co.` keeps its ending, and so stays apart from `Merck KGaA`.
    """
    words = _words(name)
    while True:
        starts = range(max(1, len(words) - 6), len(words))
        forms = (at for at in starts if "".join(words[at:]) in _legal_forms())
        if not (start := next((at for at in forms if words[at - 1] != "and"), 0)):
            return (*words[:1], *(x for x in words[1:] if x not in INNER_FORMS)) or (name,)
        del words[start:]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _keys(spelling: str) -> Iterator[str]:
    """Yield the forms in which spellings are compared: run together, and with sorted words."""
    name = _folded(spelling)
    parts = next((x.groups() for form in TWO_SCRIPTS if (x := form.fullmatch(name))), ())
    # `BF 谷德里奇公司` is one name, and `Huawei Technologies 华为技术有限公司` is a name twice.
    is_twice = parts and ("(" in name or any(len(each.split()) > 1 for each in parts))
    for part in parts if is_twice and all(map(_words, parts)) else [name]:
        for words in map(_base_name, {part, part.translate(UMLAUTS)}):
            yield "".join(words)
            if len(words) > 1:
                yield " ".join(sorted(x for x in words if x not in ("of", "and")))


def connected(names: Sequence[str], links: Iterable[Sequence[str]]) -> dict[str, str]:
    """For each name, the earliest one that it is linked to, directly or through others."""
    place = {name: at for at, name in enumerate(names)}
    firsts = first_linked(len(names), ([place[name] for name in link] for link in links))
    return {name: names[first] for name, first in zip(names, firsts, strict=True)}


def join_spellings(spellings: Sequence[str]) -> dict[str, str]:
    """For each spelling, the earliest one that is certainly the same applicant."""
    by_key: dict[str, list[str]] = {}
    for spelling in spellings:
        for key in _keys(spelling):
            by_key.setdefault(key, []).append(spelling)

    def are_two_universities(names: list[str]) -> bool:
        """Washington University is not the University of Washington."""
        ends = (x.endswith("university") for x in map(_folded, names))
        return any(ends) and any("university of" in x for x in map(_folded, names))

    links = (x for key, x in by_key.items() if " " not in key or not are_two_universities(x))
    return connected(spellings, links)


def propose_groups(
    applicants: Mapping[str, str], cells: Counter[tuple[str, ...]]
) -> dict[str, str]:
    """The group that each applicant may belong to, named after its plainest member.

    `applicants` has each spelling's applicant, and `cells` counts the spellings that stand
    together. A group's names begin with the whole of one, or with the same uncommon word, or are a
    name in Latin letters and the one in Chinese, Japanese or Korean that always stands beside it.
    """
    bases = {x: GROUP_ENDING.sub("", " ".join(_base_name(_folded(x)))) for x in applicants}
    links = [*_same_beginnings(bases), *_translations(cells)]
    names = sorted(applicants, key=lambda x: (_is_cjk(x), len(bases[x])))
    groups = connected(
        list(dict.fromkeys(applicants[each] for each in names)),
        ([applicants[each] for each in link] for link in links),
    )
    return {name: group for name, group in groups.items() if name != group}


def _is_cjk(name: str) -> bool:
    return bool(re.search(f"[{CJK}]", name))


def _same_beginnings(bases: Mapping[str, str]) -> Iterator[list[str]]:
    common = {*COMMON_BEGINNINGS.split(), *ABBREVIATIONS.values()}
    whole = {base: name for name, base in bases.items() if base not in common and len(base) > 1}
    later_words = {word for base in bases.values() for word in base.split()[1:]}
    by_first_word: dict[str, list[str]] = {}
    for name, base in bases.items():
        ends = (at for at in range(2, len(base) + 1) if _is_cjk(base) or not base[at:][:1].strip())
        yield [name, *(whole[base[:at]] for at in ends if base[:at] in whole)]
        first, words = base.partition(" ")[0], set(_words(_folded(name)))
        if len(first) > 3 and first not in common and first not in later_words:
            is_company = words & (COMMON_FORMS | COMPANY_WORDS) and not words & {"univ", "inst"}
            by_first_word.setdefault(first, []).extend([name] * bool(is_company))
    yield from filter(None, by_first_word.values())


def _translations(cells: Counter[tuple[str, ...]]) -> Iterator[list[str]]:
    alone, together = Counter[str](), Counter[tuple[str, str]]()
    for names, count in cells.items():
        alone.update(dict.fromkeys(names, count))
        if len(latin := [each for each in names if not _is_cjk(each)]) == 1:
            together.update({(latin[0], each): count for each in names if each != latin[0]})
    for pair, count in together.items():
        fewer, more = sorted(alone[each] for each in pair)
        is_person = {*COMMON_FORMS, *ABBREVIATIONS.values()}.isdisjoint(_words(_folded(pair[0])))
        if count == fewer and (count > 2 or (count == more and not is_person)):
            yield list(pair)
