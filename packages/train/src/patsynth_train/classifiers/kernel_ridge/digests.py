"""A saved vocabulary holds digests of words, since the words themselves come from real patents.

A digest hides a word that nobody would guess, such as a code name. It confirms one that is guessed.
"""

import hashlib
from functools import lru_cache

from patsynth_train.classifiers.kernel_ridge.features import MOST_WORDS, FeatureSpace

# How a digest can begin. In a distilled model these stand for the rare words, with no weight, so
# that a text's other words keep their share of its length.
BUCKETS = [f"{number:02x}" for number in range(256)]


@lru_cache(maxsize=MOST_WORDS)
def word_digest(word: str) -> str:
    return hashlib.blake2b(word.encode(), digest_size=8).hexdigest()


def digests_of(space: FeatureSpace) -> list[str]:
    words = space.vocabulary
    return words if isinstance(space, DigestSpace) else list(map(word_digest, words))


class DigestSpace(FeatureSpace):
    """A feature space whose vocabulary is digests. An unknown word counts as one of `BUCKETS`."""

    def _terms(self, words: list[str]) -> list[str]:
        known = self._columns
        return [each if each in known else each[:2] for each in map(word_digest, words)]
