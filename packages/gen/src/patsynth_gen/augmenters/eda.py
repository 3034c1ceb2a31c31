"""Easy data augmentation (Wei and Zou, 2019): four small random edits, one version each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from patsynth_core.errors import SettingsError
from patsynth_core.memo import Memo, stable_seed
from patsynth_gen.settings import EdaSettings

Synonyms = Mapping[str, Sequence[str]]


def wordnet_files(folder: Path) -> list[Path]:
    files = [folder / f"data.{kind}" for kind in ("noun", "verb", "adj", "adv")]
    if not all(file.is_file() for file in files):
        raise SettingsError(
            f"The control `eda` needs WordNet's data.noun and its fellows in {folder}. Install "
            "them (Debian and Ubuntu: wordnet-base), or set augmenters.eda.wordnet in params.yaml."
        )
    return files


def read_synonyms(folder: Path) -> Synonyms:
    """From WordNet's data files, where a line lists the words of one sense after their count."""
    files = wordnet_files(folder)
    found: defaultdict[str, set[str]] = defaultdict(set)
    for line in (line for file in files for line in file.read_text("utf-8").splitlines()):
        if line[:1].isdigit():
            cells = line.split()
            spelled = cells[4 : 4 + 2 * int(cells[3], 16) : 2]
            words = {word.partition("(")[0].replace("_", " ").lower() for word in spelled}
            for word in words - ENGLISH_STOP_WORDS:
                found[word] |= words - {word}
    return {word: sorted(others) for word, others in found.items() if others}


def versions(text: str, synonyms: Synonyms, share: float) -> list[str]:
    """With synonyms in place of words, with synonyms put in, with words swapped, and with gaps."""
    words, random = text.split(), Random(stable_seed(text))
    if not words:
        return [text] * 4
    count = max(1, round(share * len(words)))
    known = [at for at, word in enumerate(words) if word.lower() in synonyms]

    replaced, inserted, swapped = words.copy(), words.copy(), words.copy()
    for at in random.sample(known, min(count, len(known))):
        replaced[at] = random.choice(synonyms[words[at].lower()])
    for at in random.choices(known, k=count) if known else ():
        inserted.insert(
            random.randint(0, len(inserted)), random.choice(synonyms[words[at].lower()])
        )
    for _ in range(count if len(words) > 1 else 0):
        one, other = random.sample(range(len(words)), 2)
        swapped[one], swapped[other] = swapped[other], swapped[one]
    thinned = [word for word in words if random.random() >= share] or [random.choice(words)]
    return [" ".join(each) for each in (replaced, inserted, swapped, thinned)]


def reword(texts: Sequence[str], settings: EdaSettings, memo: Memo) -> list[list[str]]:
    synonyms = read_synonyms(Path(settings.wordnet))
    return [versions(text, synonyms, settings.share) for text in texts]
