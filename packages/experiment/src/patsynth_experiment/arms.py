"""The arms of the comparison. A new one is a file with its `Source`, and a line in `ARMS`."""

from collections.abc import Mapping
from dataclasses import dataclass

from patsynth_experiment import sources
from patsynth_experiment.runs import ASK, DESCRIBE, LABEL, QUERY, WRITE, Source

REAL_ONLY, CONTROL, DUPLICATE, TOGETHER = "real_only", "control", "duplicate", "all"


@dataclass(frozen=True)
class Arm:
    """The sources that are added to the real patents.

    One that uses an LLM gets a verdict, under its `title`. The others compete to be the control.
    One that is `optional` is tried only if `llm.uses` or the classifier's `controls` names it.
    """

    name: str
    sources: tuple[Source, ...] = ()
    uses_llm: bool = False
    title: str = ""
    optional: bool = False


ARMS = [
    Arm(REAL_ONLY, title="Real only"),
    Arm("oversample", (sources.OVERSAMPLED,), optional=True),
    Arm("names_only", (sources.NAMES_ALONE,), optional=True),
    Arm("eda", (sources.EDA,), optional=True),
    Arm("back_translation", (sources.BACK_TRANSLATED,), optional=True),
    Arm(DUPLICATE, (sources.DUPLICATES,)),
    Arm("same_steps", (sources.SAME_STEPS,), optional=True),
    Arm(WRITE, (sources.WRITTEN,), uses_llm=True, title="Synthetic patents"),
    Arm(LABEL, (sources.MODEL_LABELLED,), uses_llm=True, title="Model labels", optional=True),
    Arm(DESCRIBE, (sources.DESCRIBED,), uses_llm=True, title="Descriptions", optional=True),
    Arm(QUERY, (sources.QUERIED,), uses_llm=True, title="Search queries", optional=True),
]


def verdict_line(written: str, uses: Mapping[str, str]) -> str:
    """Each use's verdict, or only that on `written` text where no other use was tried."""
    if set(uses) <= {WRITE}:
        return written
    return ", ".join(f"{name} {verdict}" for name, verdict in uses.items())


def title(name: str) -> str:
    titles = {
        CONTROL: "Control (no LLM)",
        TOGETHER: "All training uses together",
        ASK: "The LLM's answers",
    }
    return (titles | {arm.name: arm.title for arm in ARMS}).get(name) or name


def corpus_key(generator: str) -> str:
    """The name of one corpus's arm, which is also where its figures stand in `metrics.json`."""
    return f"corpora.{generator}"


def uses_llm(name: str) -> bool:
    return name == TOGETHER or any(arm.uses_llm for arm in ARMS if arm.name == name)
