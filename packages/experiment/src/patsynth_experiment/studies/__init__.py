"""The studies. A new one is a module here, and a line in `StudySettings`.

The module fits `Study`, or else its `STUDY` does, which is usually a `GroupStudy`.
"""

from importlib import import_module
from typing import Protocol, cast

from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.planning import Plan
from patsynth_experiment.study_result import StudyResult


class Study(Protocol):
    TITLE: str

    def plan(self, params: ExperimentSettings) -> Plan:
        """What can be said before any patent is read."""
        ...

    def run(self, study: StudyContext) -> StudyResult | None:
        """None if the data leaves nothing to study. `study.skip` has then said why."""
        ...


def load_study(name: str) -> Study:
    module = import_module(f"{__name__}.{name}")
    return cast(Study, getattr(module, "STUDY", module))
