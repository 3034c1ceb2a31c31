"""One study. Nothing that it finds changes the verdict or the shipped model."""

from dataclasses import replace
from functools import partial

from patsynth.project import Project, paths
from patsynth.project.store import ProjectStore
from patsynth.project.study_files import save_result, save_table
from patsynth.results.search import real_patents
from patsynth_core.progress import note
from patsynth_experiment.studies import load_study
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.study_result import Row, StudyResult


def run(project: Project, name: str) -> None:
    params = project.params
    study, patents = load_study(name), partial(real_patents, project)
    context = StudyContext(params, ProjectStore(project), project.open_memo(), name, patents)
    plan = study.plan(params)
    for reason in plan.skipped:
        context.skip(reason)
    if not (is_measured := context.answered.split.is_measured):
        context.skip("It takes labelled patents to test on.")
    result = study.run(context) if plan.runs and is_measured else None
    result = result or StudyResult(title=study.TITLE, finding="No part of it applies to this run.")
    result = replace(result, notes=[*result.notes, *context.notes])
    save_result(project / paths.STUDIES / name, result)
    skipped: list[Row] = [{"note": line} for line in result.notes or [result.finding]]
    save_table(
        project / paths.STUDIES / f"{name}.csv", result.tables[0].rows if result.tables else skipped
    )
    note(result.finding)
