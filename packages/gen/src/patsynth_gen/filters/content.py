"""Filters that look at one sample at a time."""

import re
from collections.abc import Sequence

from patsynth_core.label_names import name_pattern
from patsynth_core.words import word_count
from patsynth_gen.filters.context import FilterContext
from patsynth_gen.samples import Sample

CLASS_CODE = re.compile(r"(?<!\w)[A-HY]\d\d[A-Z](?: ?\d+(?:/\d+)?)?(?!\w)")
FEWEST_STUFFED_NAMES = 5


def missing_labels(samples: Sequence[Sample], context: FilterContext) -> list[str | None]:
    """Unless the real data has true negatives, a row without labels has lost them."""
    has_negatives = context.split.has_negatives
    return [None if each.document.labels or has_negatives else "no_labels" for each in samples]


def too_short(samples: Sequence[Sample], context: FilterContext) -> list[str | None]:
    def reason(sample: Sample) -> str | None:
        if word_count(sample.document.abstract) < context.settings.min_abstract_words:
            return "abstract_too_short"
        if word_count(sample.document.title) < context.settings.min_title_words:
            return "title_too_short"
        return None if sample.document.text else "empty_reply"

    return [reason(sample) for sample in samples]


def label_stuffing(samples: Sequence[Sample], context: FilterContext) -> list[str | None]:
    """A text that quotes a label's code, or is largely its labels' names, teaches a shortcut."""
    taxonomy = context.taxonomy
    patterns = {label.id: name_pattern([label.name, label.id]) for label in taxonomy}

    def reason(sample: Sample) -> str | None:
        text, labels = sample.document.text, sample.document.labels
        codes = [code.replace(" ", "") for code in CLASS_CODE.findall(text)]
        if any(code.startswith(label[:4]) for code in codes for label in labels if len(label) > 3):
            return "label_stuffing"
        names = [name for label in labels for name in patterns[label].findall(text)]
        limit = context.settings.label_name_share * word_count(text)
        stuffed = len(names) >= FEWEST_STUFFED_NAMES and sum(map(word_count, names)) > limit
        return "label_stuffing" if stuffed else None

    return [reason(sample) for sample in samples]
