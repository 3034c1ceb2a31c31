"""Whether a text answers a bullet, judged by their words."""

from collections.abc import Iterable

from patsynth_draft.text import terms

# Bullets begin with such verbs, which the text that answers them has no cause to use.
OUTLINE_VERBS = terms(
    "describe introduce define explain discuss motivate summarize outline detail illustrate state "
    "specify list show present limitations"
)


def subject_of(bullet: str) -> set[str]:
    return terms(bullet) - OUTLINE_VERBS


def missed_bullets(bullets: Iterable[str], text: str) -> list[str]:
    """The bullets of whose terms the text has less than half."""
    written, wanted = terms(text), {bullet: subject_of(bullet) for bullet in bullets}
    return [bullet for bullet, own in wanted.items() if 2 * len(own & written) < len(own)]
