"""What the filters compare samples with."""

from collections.abc import Sequence
from dataclasses import dataclass

from patsynth_core.documents import Document
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Taxonomy
from patsynth_gen.settings import FilterSettings


@dataclass(frozen=True, kw_only=True)
class FilterContext:
    settings: FilterSettings
    taxonomy: Taxonomy
    split: Split
    pool: Sequence[Document] = ()
