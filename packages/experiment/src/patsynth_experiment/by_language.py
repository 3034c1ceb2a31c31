"""The shipped method's accuracy in each language of a project."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from patsynth_core.arrays import Bools
from patsynth_core.documents import Document
from patsynth_core.languages import language_name, language_of
from patsynth_eval.metrics import f1_by_seed

# With fewer tested patents that have a label, a language's figure is mostly chance.
FEWEST_RELEVANT = 10
# A language is worth labelling from this share of the unlabelled patents on.
NOTABLE_SHARE = 0.02


@dataclass(frozen=True, kw_only=True)
class LanguageAccuracy:
    """One language's counts of patents, and the micro F1 on the tested ones if they are enough."""

    language: str
    labelled: int
    unlabelled: int
    tested: int
    micro_f1: float | None


def accuracy_by_language(
    labelled: Sequence[Document],
    unlabelled: Sequence[Document],
    tested: Sequence[Document],
    truth: Bools,
    predicted: Bools,
) -> list[LanguageAccuracy]:
    """The commonest language first. `predicted` is by seed, tested patent and label."""
    known, unknown = (Counter(language_of(x.text) for x in part) for part in (labelled, unlabelled))
    languages = [language_of(patent.text) for patent in tested]

    def accuracy(language: str) -> LanguageAccuracy:
        rows = [row for row, own in enumerate(languages) if own == language]
        is_enough = truth[rows].any(axis=1).sum() >= FEWEST_RELEVANT
        f1 = float(f1_by_seed(truth[rows], predicted[:, rows]).mean()) if is_enough else None
        return LanguageAccuracy(
            language=language,
            labelled=known[language],
            unlabelled=unknown[language],
            tested=len(rows),
            micro_f1=f1,
        )

    return [accuracy(language) for language, _ in (known + unknown).most_common()]


def language_sentences(languages: Sequence[LanguageAccuracy]) -> list[str]:
    """The figures by language, and a request for labels where there are none.

    A project in one language gets neither.
    """
    if len(languages) < 2:
        return []
    figures = [
        f"{row.micro_f1:.2f} in {language_name(row.language)} ({row.tested:,} patents)"
        for row in languages
        if row.micro_f1 is not None
    ]
    sentences = [f"The micro F1 is {', '.join(figures)}."] if figures else []
    export = sum(row.unlabelled for row in languages)
    lacking = [
        f"{language_name(row.language)} ({row.unlabelled / export:.0%} of the unlabelled patents, "
        f"and {row.labelled:,} labelled)"
        for row in languages
        if row.micro_f1 is None and row.unlabelled >= max(1, NOTABLE_SHARE * export)
    ]
    if lacking:
        sentences.append(f"Label patents in {', '.join(lacking)}: the accuracy there is not known.")
    return sentences
