"""The filters, in the order they run. A new one is a function and a line here."""

from collections.abc import Callable, Collection, Sequence

from patsynth_gen.filters import content, copies
from patsynth_gen.filters.context import FilterContext
from patsynth_gen.samples import Sample

# A filter gets the samples still standing, and gives each a reason to reject it or None.
FILTERS: dict[str, Callable[[Sequence[Sample], FilterContext], Sequence[str | None]]] = {
    "labels": content.missing_labels,
    "length": content.too_short,
    "stuffing": content.label_stuffing,
    "real_copies": copies.of_real_patents,
    "self_copies": copies.of_each_other,
}


def apply_filters(
    samples: Sequence[Sample], context: FilterContext, ignoring: Collection[str] = ()
) -> None:
    """An ignored filter still runs, so every sample learns which real patents it resembles."""
    for name, find_reasons in FILTERS.items():
        if standing := [sample for sample in samples if sample.rejection is None]:
            for sample, reason in zip(standing, find_reasons(standing, context), strict=True):
                sample.rejection = None if name in ignoring else reason
