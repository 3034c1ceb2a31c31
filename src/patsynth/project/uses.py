"""Choosing the uses of an LLM at `init`, and saying what each will send where."""

from collections.abc import Iterator, MutableMapping, Sequence
from typing import Any

from patsynth.project.params import Params
from patsynth_core.errors import SettingsError
from patsynth_experiment.runs import WRITE
from patsynth_gen.settings import GeneratorSettings


def apply_uses(params: MutableMapping[str, Any], uses: Sequence[str], budget: int | None) -> None:
    """Give the preset's LLM these uses. Without any, it writes."""
    generators = params["grid"]["generators"]
    if uses and not generators:
        raise SettingsError("The instant preset runs no LLM: leave out --use, or the preset.")
    if budget is not None:
        if "label" not in uses:
            raise SettingsError("--label-budget needs --use label.")
        params["llm"]["label_budget"] = budget
    params["llm"]["uses"][:] = [each for each in uses if each != WRITE]
    if uses and WRITE not in uses:
        params["llm"]["generator"] = generators[0]
        generators.clear()


def destinations(params: Params) -> Iterator[str]:
    """Which patents go to which server."""
    llm, consulted = params.llm, params.consulted
    examples = f"with up to {llm.examples} labelled patents as examples in each request"
    sent = {
        "label": f"up to {llm.label_budget:,} unlabelled patents, {examples}",
        "describe": "the names of the labels",
        "query": "the names and scope notes of the labels",
        "ask": f"up to {llm.ask_patents:,} labelled patents without their labels, {examples}",
    }
    for name in params.grid.generators:
        if isinstance(entry := params.generators[name], GeneratorSettings):
            yield _line(WRITE, "the labels, and labelled patents as examples", entry)
    if consulted:
        yield from (_line(use, sent[use], consulted[1]) for use in llm.uses)


def _line(use: str, what: str, settings: GeneratorSettings) -> str:
    if settings.url:
        return f"To {use}, {settings.model} at {settings.url} is sent {what}."
    return f"To {use}, {settings.model} runs locally, and no patent is sent to a server."
