"""The language that a text is written in."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from patsynth_core.scripts import HAN, HANGUL, KANA

ENGLISH = "en"
# The languages that the multilingual embedder was trained on. It reads Bosnian as Croatian.
NAMES = dict(
    entry.split(":")
    for entry in """ar:Arabic bg:Bulgarian bs:Bosnian ca:Catalan cs:Czech da:Danish de:German
    el:Greek en:English es:Spanish et:Estonian fa:Persian fi:Finnish fr:French gl:Galician
    gu:Gujarati he:Hebrew hi:Hindi hr:Croatian hu:Hungarian hy:Armenian id:Indonesian it:Italian
    ja:Japanese ka:Georgian ko:Korean ku:Kurdish lt:Lithuanian lv:Latvian mk:Macedonian
    mn:Mongolian mr:Marathi ms:Malay my:Burmese nl:Dutch no:Norwegian pl:Polish pt:Portuguese
    ro:Romanian ru:Russian sk:Slovak sl:Slovene sq:Albanian sr:Serbian sv:Swedish th:Thai
    tr:Turkish uk:Ukrainian ur:Urdu vi:Vietnamese zh:Chinese""".split()  # noqa: SIM905
)
SAMPLE_CHARACTERS = 1000
# A Chinese, Japanese or Korean character says about as much as three letters.
LETTERS_PER_CHARACTER = 3
# Japanese has kana in every sentence. Chinese has them only in a quoted name.
KANA_SHARE = 0.1
# Words that other languages lack, and those that one or two share with English.
ENGLISH_WORDS = frozenset(
    {"the", "and", "with", "from", "that", "which", "includes", "comprises", "comprising"}
    | {"having", "using", "involves", "wherein", "whose", "into", "thereof", "method"}
)
SHARED_WORDS = frozenset({"of", "for", "to", "by", "is", "are", "has", "on"})
ENGLISH_SHARE = 0.06
# A few Latin words are taken for English, since "Pizza pan" would come out as Italian, unless
# they include one of the small words that join a title in another language.
SHORTEST_TELLING_TEXT = 120
JOINING_WORDS = frozenset(
    {"und", "zur", "zum", "mit", "von", "der", "eines", "einer", "de", "et", "pour", "avec", "du"}
    | {"des", "para", "con", "del", "di", "voor", "een", "och", "til", "dan", "untuk"}
    | {"ein", "eine", "das", "un", "une", "le", "les", "dans", "la", "el", "una", "uma", "het"}
)
# How much likelier than English another language must be. "Moiré pattern sensor" is 124 times
# as likely to be French.
LEAST_ODDS, LEAST_ODDS_IF_SHORT = 20, 200
# No office publishes in these, and a title in a neighbouring language is often taken for them.
UNLIKELY = frozenset({"an", "br", "eo", "fo", "fy", "ht", "la", "lb", "nn", "oc", "sa", "vo", "wa"})

LATIN_LETTER = re.compile("[a-z]")
# Greek letters and the micro sign stand alone in English formulas.
OTHER_LETTERS = re.compile(r"[\xdf-\xf6\xf8-\u024f\u1e00-\u1eff]|[\u0370-\u1dff]{3,}")
EAST_ASIAN = [re.compile(f"[{script}]") for script in (HAN, KANA, HANGUL)]


def language_of(text: str) -> str:
    """The ISO 639-1 code of the language of most of a text, judged by its start.

    A text that is too short to tell, or has no letters, counts as English.
    """
    start = text[:SAMPLE_CHARACTERS]
    if start.isascii() and start.count(" the ") > 1:
        return ENGLISH
    return _language_of(start.lower())


def main_language(texts: Iterable[str]) -> str | None:
    """The language of most of the texts, or None if there are none."""
    counts = Counter(map(language_of, texts))
    return max(counts, key=counts.__getitem__, default=None)


def language_name(code: str) -> str:
    return NAMES.get(code, f"the language with the ISO code {code}")


@lru_cache(maxsize=4096)
def _language_of(text: str) -> str:
    if not text.isascii() and (language := _east_asian_language(text)):
        return language
    words = text.split()
    own, shared = (sum(map(each.__contains__, words)) for each in (ENGLISH_WORDS, SHARED_WORDS))
    if own and own + shared > ENGLISH_SHARE * len(words):
        return ENGLISH
    looks_foreign = not JOINING_WORDS.isdisjoint(words) or OTHER_LETTERS.search(text)
    is_short = len(text) < SHORTEST_TELLING_TEXT
    if not looks_foreign and (own or shared or is_short):
        return ENGLISH
    chances = dict(_identifier().rank(text))
    best = max(chances, key=chances.__getitem__)
    odds = LEAST_ODDS_IF_SHORT if is_short and LATIN_LETTER.search(text) else LEAST_ODDS
    return str(best) if chances[best] > odds * chances[ENGLISH] else ENGLISH


def _east_asian_language(text: str) -> str | None:
    han, kana, hangul = (len(script.findall(text)) for script in EAST_ASIAN)
    if LETTERS_PER_CHARACTER * (han + kana + hangul) <= len(LATIN_LETTER.findall(text)):
        return None
    if hangul > kana and hangul > KANA_SHARE * han:
        return "ko"
    return "ja" if kana > KANA_SHARE * han else "zh"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # It takes a second to load.

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([x for x in identifier.labels if len(x) == 2 and x not in UNLIKELY])
    return identifier
