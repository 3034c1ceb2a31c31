"""A large LLM's answers for the demo, which params.yaml names as `recorded:written.csv` and so on.

The model was shown the taxonomy and the demo's 74 training patents, and no other true label. The
files hold no real patent's text.
"""

from pathlib import Path

PREFIX = "recorded:"
CORPUS, DESCRIPTIONS, LABELS, QUERIES = (
    f"{PREFIX}{name}.csv" for name in ("written", "labels_described", "model_labelled", "queries")
)


def is_recorded(source: object) -> bool:
    return source in (CORPUS, DESCRIPTIONS, LABELS, QUERIES)


def located(source: str) -> str:
    """Where a file that params.yaml names lies."""
    name = source.removeprefix(PREFIX)
    return str(Path(__file__).with_name(name)) if is_recorded(source) else source
