"""The arms on test: metrics, plots, the report and a few lines for the terminal."""

import os
from dataclasses import asdict

import click
from pydantic import TypeAdapter

from patsynth import project
from patsynth.project.params import Params
from patsynth.project.store import open_experiment
from patsynth.project.study_files import load_result, save_result
from patsynth_core.files import write_json, write_text
from patsynth_core.imbalance import Balance
from patsynth_core.storage import load_json
from patsynth_experiment.analysis import Analysis, summarise
from patsynth_experiment.arms import ASK, DESCRIBE, LABEL, WRITE, uses_llm
from patsynth_experiment.asking import agreement, asking_curve
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.report import plain
from patsynth_experiment.report.findings import ANALYSIS, Findings
from patsynth_experiment.report.page import render_page, render_unmeasured
from patsynth_experiment.report.plots import plot_tables
from patsynth_experiment.report.wording import summary, wrapped
from patsynth_experiment.spending import spent_by_use
from patsynth_experiment.study_result import StudyResult
from patsynth_experiment.study_settings import StudySettings
from patsynth_experiment.verdict import Verdict, judge, unmeasured_metrics
from patsynth_gen.funnel import Funnel
from patsynth_readers.demo.recorded import is_recorded


def run(params: Params) -> None:
    experiment, grid, notes = open_experiment(params), params.grid, load_json(project.NOTES)
    prepared = experiment.answered
    taxonomy, split = prepared.taxonomy, prepared.split
    funnels = [
        funnel
        for name in grid.generators
        for funnel in TypeAdapter(list[Funnel]).validate_python(
            load_json(project.funnel_path(name))
        )
    ]
    if not split.is_measured:
        _without_figures(experiment, funnels, notes["warnings"])
        return
    balances = {ratio: Balance.of(taxonomy.matrix(each)) for ratio, each in prepared.real.items()}
    analysis = Analysis(taxonomy=taxonomy, truth=experiment.truth, families=experiment.families)
    verdicts, tables, sections = list[Verdict](), [], {}
    answers = experiment.store.answers()
    for ratio in grid.ratios:
        results = experiment.grid_results(ratio)
        verdict, asked = judge(experiment, results, [] if verdicts else answers)
        verdicts.append(verdict)
        if asked and params.consulted:
            sections[ASK] = asking_curve(asked, params.consulted[1])
        tables.append(analysis.rows(results, balances[ratio].counts))
    if agreed := agreement(experiment, [*experiment.store.model_labels(), *answers]):
        sections["agreement"] = agreed
    for name, section in sections.items():
        save_result(project.ANALYSIS / name, section)
    studies, written = sections | _studies(params, summarise(tables)), verdicts[0].arms.get(WRITE)
    findings = Findings(
        verdicts=verdicts,
        taxonomy=taxonomy,
        split=split,
        real=prepared.real[grid.ratios[0]],
        balances=balances,
        funnels=funnels,
        corpus=experiment.corpus(written.generator, grid.ratios[0]) if written else [],
        seeds=len(grid.seeds),
        warnings=notes["warnings"],
        demo=notes["demo"],
        studies=studies,
        spent=spent_by_use(experiment, funnels),
        screening=params.screening,
        has_pool=bool(prepared.pool),
        recorded=_recorded(params),
        failed_requests=project.failed_requests(),
    )

    figures = {name: study.metrics for name, study in studies.items() if study.metrics}
    write_json(project.METRICS, verdicts[0].metrics(findings.spent) | figures)
    details = [
        {"verdict": each.outcome, **asdict(each), "balance": asdict(findings.balances[each.ratio])}
        for each in verdicts
    ]
    write_json(project.VERDICT, {"labels": taxonomy.ids, "ratios": details})
    for name, rows in plot_tables(findings).items():
        write_json(project.PLOTS / f"{name}.json", rows)
    has_landscape = findings.demo and findings.has_pool
    if has_landscape:
        _write_demo_landscape()
    _write_report(render_page(findings), summary(findings), has_landscape=has_landscape)


def _recorded(params: Params) -> set[str]:
    sources = {
        name: getattr(params.generators[name], "file", None) for name in params.grid.generators
    }
    sources |= {LABEL: params.llm.model_labelled, DESCRIBE: params.llm.described}
    return {name for name, source in sources.items() if is_recorded(source)}


def _write_demo_landscape() -> None:
    from patsynth.landscape.page import landscape_page
    from patsynth.sorting.opening import open_rows

    rows = open_rows(str(project.READ / "unlabelled.jsonl"), {}, None)
    credit = "The patents are a sample from PatentsView (CC BY 4.0), by their year of grant."
    page = landscape_page(rows, project.MODEL, "US patents in medical technology", credit)
    write_text(project.LANDSCAPE, page)


def _without_figures(experiment: Experiment, funnels: list[Funnel], warnings: list[str]) -> None:
    prepared, uses, run = experiment.prepared, experiment.params.uses, experiment.shipped().run
    write_json(project.METRICS, unmeasured_metrics(uses, spent_by_use(experiment, funnels)))
    write_json(project.VERDICT, {"labels": prepared.taxonomy.ids, "ratios": []})
    save_result(project.ANALYSIS, StudyResult(title="Where the gain is", finding="Not measured."))
    for name in ("arms", "labels"):
        write_json(project.PLOTS / f"{name}.json", [])
    added = [each.description for each in run.sources if uses_llm(run.name)]
    lines = plain.unmeasured(len(prepared.split.trainable), added, uses)
    _write_report(render_unmeasured(lines, warnings), wrapped(lines))


def _write_report(page: str, text: str, *, has_landscape: bool = False) -> None:
    write_text(project.REPORT, page)
    lines = f"{text}\n\nReport: {project.REPORT}\nModel:  {project.MODEL}\n"
    if has_landscape:
        lines += f"Landscape: {project.LANDSCAPE}\nTo try labelling its patents: patsynth review\n"
    write_text(project.SUMMARY, lines)
    if not os.environ.get(project.RUN_PRINTS_SUMMARY):
        click.echo(f"\n{lines}")


def _studies(params: Params, analysis: StudyResult | None) -> dict[str, StudyResult]:
    """The sections after the verdict's own, in the order of their settings."""
    untested = StudyResult(title="Where the gain is", finding="No synthetic corpus was tested.")
    save_result(project.ANALYSIS, analysis or untested)
    names = [name for name in StudySettings.model_fields if name in params.studies]
    studies = {name: load_result(project.STUDIES / name) for name in names}
    return {ANALYSIS: analysis} | studies if analysis else studies
