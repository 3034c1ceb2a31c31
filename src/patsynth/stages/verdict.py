"""The arms on test: metrics, plots, the report and a few lines for the terminal."""

import os
from dataclasses import asdict

import click
from pydantic import TypeAdapter

from patsynth.decisions.llm_answers import AnswerStore, supplied_name
from patsynth.decisions.snapshots import snapshot_history
from patsynth.project import Project, paths
from patsynth.project.params import Params
from patsynth.project.store import failed_requests, open_experiment
from patsynth.project.study_files import load_result, save_result
from patsynth.results.fair_sample import FairSample, save_fair_sample
from patsynth_core.files import write_json, write_text
from patsynth_core.imbalance import Balance
from patsynth_core.storage import load_json
from patsynth_experiment.analysis import Analysis, summarise
from patsynth_experiment.arms import uses_llm
from patsynth_experiment.asking import Asked, agreement, asking_curve
from patsynth_experiment.correction import Blend
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.grid import grid_results, shipped
from patsynth_experiment.predictions import save_predictions
from patsynth_experiment.report import plain
from patsynth_experiment.report.findings import ANALYSIS, Findings
from patsynth_experiment.report.page import render_page, render_unmeasured
from patsynth_experiment.report.plots import PLOTS, plot_tables
from patsynth_experiment.report.wording import summary, wrapped
from patsynth_experiment.runs import ASK, WRITE
from patsynth_experiment.spending import spent_by_arm
from patsynth_experiment.study_result import StudyResult
from patsynth_experiment.study_settings import StudySettings
from patsynth_experiment.verdict import Verdict, judge, unmeasured_metrics
from patsynth_gen.funnel import Funnel
from patsynth_readers.demo.recorded import is_recorded


def run(project: Project) -> None:
    params = project.params
    experiment, grid, notes = (
        open_experiment(project),
        params.grid,
        load_json(project / paths.NOTES),
    )
    prepared = experiment.answered
    taxonomy, split = prepared.taxonomy, prepared.split
    funnels = [
        funnel
        for name in grid.generators
        for funnel in TypeAdapter(list[Funnel]).validate_python(
            load_json(project / paths.funnel(name))
        )
    ]
    sample = save_fair_sample(project, experiment)
    if not split.is_measured:
        _without_figures(project, experiment, funnels, notes["warnings"], sample)
        return
    balances = {ratio: Balance.of(taxonomy.matrix(each)) for ratio, each in prepared.real.items()}
    analysis = Analysis(experiment)
    verdicts, tables, sections = list[Verdict](), [], {}
    answers = experiment.store.answers()
    for ratio in grid.ratios:
        results = grid_results(experiment, ratio)
        verdict, asked = judge(experiment, results, [] if verdicts else answers)
        verdicts.append(verdict)
        if asked and params.consulted:
            sections[ASK] = asking_curve(asked, params.consulted[1])
        tables.append(analysis.rows(results, verdict, balances[ratio].counts))
    _record_verdicts(project, experiment, verdicts[0])
    if agreed := agreement(experiment, [*experiment.store.model_labels(), *answers]):
        sections["agreement"] = agreed
    for name, section in sections.items():
        save_result(project / paths.ANALYSIS / name, section)
    studies, written = sections | _studies(project, summarise(tables)), verdicts[0].arms.get(WRITE)
    findings = Findings(
        verdicts=verdicts,
        taxonomy=taxonomy,
        split=split,
        real=prepared.real[grid.ratios[0]],
        balances=balances,
        funnels=funnels,
        corpus=experiment.corpus(written.corpora[0], grid.ratios[0]) if written else [],
        seeds=len(grid.seeds),
        warnings=notes["warnings"],
        demo=notes["demo"],
        studies=studies,
        spent=spent_by_arm(
            experiment, funnels, {x: arm.corpora for x, arm in verdicts[0].arms.items()}
        ),
        screening=params.screening,
        has_pool=bool(prepared.pool),
        recorded=_recorded(params),
        failed_requests=failed_requests(project),
    )

    metrics = verdicts[0].metrics(grid.generators, findings.spent)
    figures = {name: study.metrics for name, study in studies.items() if study.metrics}
    write_json(project / paths.METRICS, metrics | figures)
    save_predictions(project / paths.PREDICTIONS, verdicts[0].predictions)
    details = [each.details() | {"balance": asdict(balances[each.ratio])} for each in verdicts]
    write_json(project / paths.VERDICT, {"labels": taxonomy.ids, "ratios": details})
    for name, rows in plot_tables(findings).items():
        write_json(project / paths.PLOTS / f"{name}.json", rows)
    has_landscape = findings.demo and findings.has_pool
    if has_landscape:
        _write_demo_landscape(project)
    text = summary(findings)
    if sample.accuracy and sample.accuracy.tested != verdicts[0].tested:
        text = wrapped([sample.sentence(), "", "With all labelled patents:"]) + f"\n{text}"
    if findings.has_pool and (advice := sample.advice()):
        text += wrapped(["", "", advice])
    _write_report(project, render_page(findings), text, has_landscape=has_landscape)


def _record_verdicts(project: Project, experiment: Experiment, verdict: Verdict) -> None:
    """Keep with the LLM's answers whether they may decide patents."""
    store, best = AnswerStore(project, snapshot_history(project)), shipped(experiment)
    if ASK in verdict.arms and (consulted := experiment.params.consulted):
        asked = Asked(experiment, best, experiment.store.answers())
        hurts, blend = verdict.arms[ASK].verdict == "hurt", asked.blends[-1]
        store.add_verdict(consulted[1].model, hurts, asked.beats_classifier, blend)
    # The model that gave supplied labels may have been shown those of the training patents.
    split = experiment.prepared.split
    unseen = {each.id for each in split.tested} & {each.id for each in split.supplied}
    if supplied := [
        x for x in experiment.store.model_labels() if x.supplied and x.patent.id in unseen
    ]:
        beats = Asked(experiment, best, supplied).beats_classifier
        store.add_verdict(supplied_name(project), False, beats, Blend())


def _recorded(params: Params) -> set[str]:
    sources = {
        name: getattr(params.generators[name], "file", None) for name in params.grid.generators
    }
    sources |= params.supplied_answers
    return {name for name, source in sources.items() if is_recorded(source)}


def _write_demo_landscape(project: Project) -> None:
    from patsynth.results.landscape.analyst_notes import AnalystNotes
    from patsynth.results.landscape.page import landscape_page
    from patsynth.results.sort_file import count_file, open_sorting
    from patsynth.results.sorter import open_sorter

    sorter = open_sorter(Project(project.folder), project / paths.MODEL)
    sorting = count_file(open_sorting(sorter, str(project / paths.READ / "unlabelled.jsonl")))
    credit = "The patents are a sample from PatentsView (CC BY 4.0), by their year of grant."
    page = landscape_page(sorting, "US patents in medical technology", AnalystNotes(), credit)
    write_text(project / paths.LANDSCAPE, page)


def _without_figures(
    project: Project,
    experiment: Experiment,
    funnels: list[Funnel],
    warnings: list[str],
    sample: FairSample,
) -> None:
    prepared, uses, run = experiment.prepared, experiment.params.uses, shipped(experiment).run
    generators, spent = experiment.params.grid.generators, spent_by_arm(experiment, funnels, {})
    write_json(project / paths.METRICS, unmeasured_metrics(uses, generators, spent))
    save_predictions(project / paths.PREDICTIONS, {})
    write_json(project / paths.VERDICT, {"labels": prepared.taxonomy.ids, "ratios": []})
    save_result(
        project / paths.ANALYSIS, StudyResult(title="Where the gain is", finding="Not measured.")
    )
    for name in PLOTS:
        write_json(project / paths.PLOTS / f"{name}.json", [])
    added = [each.description for each in run.sources if uses_llm(run.name)]
    lines = plain.unmeasured(len(prepared.split.trainable), added, uses)
    if sample.accuracy:
        lines[0] = sample.sentence()
    _write_report(project, render_unmeasured(lines, warnings), wrapped(lines))


def _write_report(project: Project, page: str, text: str, *, has_landscape: bool = False) -> None:
    write_text(project / paths.REPORT, page)
    lines = f"{text}\n\nReport: {paths.REPORT}\nModel:  {paths.MODEL}\n"
    if has_landscape:
        lines += f"Landscape: {paths.LANDSCAPE}\nTo try labelling its patents: patsynth review\n"
    write_text(project / paths.SUMMARY, lines)
    if not os.environ.get(paths.RUN_PRINTS_SUMMARY):
        click.echo(f"\n{lines}")


def _studies(project: Project, analysis: StudyResult | None) -> dict[str, StudyResult]:
    """The sections after the verdict's own, in the order of their settings."""
    untested = StudyResult(title="Where the gain is", finding="No synthetic corpus was tested.")
    save_result(project / paths.ANALYSIS, analysis or untested)
    names = [name for name in StudySettings.model_fields if name in project.params.studies]
    studies = {name: load_result(project / paths.STUDIES / name) for name in names}
    return {ANALYSIS: analysis} | studies if analysis else studies
