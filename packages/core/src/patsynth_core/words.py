"""The words of a text in any script, and their TF-IDF.

TF-IDF is as scikit-learn defines it, which takes longer to import than a round takes to count.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, count, islice
from operator import add

import numpy as np
from scipy import sparse

from patsynth_core.arrays import Floats
from patsynth_core.scripts import HAN, HANGUL, KANA, MARKS, SOUTHEAST_ASIAN

# Scripts that put no space between words.
UNSPACED = HAN + KANA + SOUTHEAST_ASIAN
# Those whose words are found as runs of characters. Korean joins endings and compounds to a word.
BY_CHARACTER = UNSPACED + HANGUL

PLAIN_WORD = re.compile(r"\w\w+")
NOT_PLAIN = re.compile(f"[{BY_CHARACTER}{MARKS}\uff00-\uffef]")
RUN_OR_WORD = re.compile(rf"([{BY_CHARACTER}]+)|((?:[^\W{BY_CHARACTER}]|[{MARKS}]){{2,}})")
SIGN_OR_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{MARKS}])+")
# As long as an English word: two Chinese or Japanese characters, or five of Thai and its kin.
WORD_LENGTH = re.compile(
    rf"(?:[{HAN}{KANA}]{{1,2}}|[{SOUTHEAST_ASIAN}]{{1,5}})[^\w\s]*|[^\s{UNSPACED}]+"
)


def words_of(text: str, *, characters: bool = True) -> list[str]:
    """The words to count, in lower case: runs of two or more letters or digits.

    In Chinese, Japanese, Korean and Thai, each pair of neighbouring characters is a word, and so is
    each single one unless `characters` is false: "LED光源" gives led, 光源, 光 and 源.
    """
    if text.isascii() or not NOT_PLAIN.search(text):
        return PLAIN_WORD.findall(text.lower())
    words: list[str] = []
    for run, word in RUN_OR_WORD.findall(unicodedata.normalize("NFKC", text).lower()):
        if len(run) < 2:
            words.append(run or word)
            continue
        words += map(add, run, run[1:])
        if characters:
            words += run
    return words


def word_sequence(text: str) -> tuple[str, ...]:
    """Every word in order, however short, to find one text in another whatever its punctuation.

    In a script without spaces, each character is a word.
    """
    return tuple(SIGN_OR_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def split_words(text: str) -> list[str]:
    """The text cut at its spaces, and into pieces of a word's length where it has none."""
    return text.split() if text.isascii() else WORD_LENGTH.findall(text)


def word_count(text: str) -> int:
    """The length of a text in words. Two Chinese or Japanese characters count as one."""
    return len(split_words(text))


def first_words(text: str, most: int | None) -> str:
    """The start of a text, up to a `word_count` of `most`, with single spaces."""
    ends = [match.end() for match in islice(WORD_LENGTH.finditer(text), most)]
    return " ".join(text[: max(ends, default=0)].split())


def count_known(texts: Iterable[Iterable[str]], columns: Mapping[str, int]) -> sparse.csr_matrix:
    """How often each text, given as its words, has each of the words in `columns`."""
    rows = [[column for column in map(columns.get, words) if column is not None] for words in texts]
    return _counts(rows, len(columns))


def count_all(texts: Iterable[str]) -> tuple[list[str], sparse.csr_matrix]:
    """Every word, in the order that they first occur, and how often each text has it."""
    columns: dict[str, int] = defaultdict(count().__next__)
    rows = [list(map(columns.__getitem__, words_of(text))) for text in texts]
    return list(columns), _counts(rows, max(1, len(columns)))


def _counts(rows: list[list[int]], width: int) -> sparse.csr_matrix:
    columns = np.fromiter(chain.from_iterable(rows), dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    ones = np.ones(len(columns), dtype=np.float32)
    counts = sparse.csr_matrix((ones, columns, starts), (len(rows), width))
    counts.sum_duplicates()
    return counts


def idf_of(counts: sparse.csr_matrix) -> Floats:
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(1 + np.log((1 + counts.shape[0]) / (1 + frequency)), dtype=np.float32)


def tf_idf(counts: sparse.csr_matrix, idf: Floats, *, sublinear: bool = False) -> sparse.csr_matrix:
    """Unit rows."""
    vectors = counts.copy()
    vectors.data = (1 + np.log(counts.data) if sublinear else counts.data) * idf[counts.indices]
    return unit_length(vectors)


def unit_length(vectors: sparse.csr_matrix) -> sparse.csr_matrix:
    """Scale each row to length 1, in place."""
    lengths = np.sqrt(np.asarray(vectors.power(2).sum(axis=1)).ravel())
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors
