"""Which of the stages in dvc.yaml are patsynth's. A user may have added others."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

COMMAND = re.compile(r"patsynth\b(?: stage (\w+))?(.*)", re.DOTALL)


class Call(NamedTuple):
    """A call of patsynth. `stage` is None for another command, such as `predict`."""

    stage: str | None
    arguments: str


def call_in(command: object) -> Call | None:
    found = COMMAND.fullmatch(str(command))
    return Call(found[1], found[2]) if found else None


def calls(pipeline: Mapping[str, Any]) -> Iterator[tuple[str, Call, Any]]:
    """The key, the call and the definition of each stage that calls patsynth."""
    for key, entry in pipeline["stages"].items():
        definition = entry.get("do", entry)
        if call := call_in(definition.get("cmd")):
            yield key, call, definition
