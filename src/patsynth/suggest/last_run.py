"""What the last run shipped: how accurate it is, and a quick learner that trains like it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from patsynth.decisions.label_history import LabelHistory
from patsynth.project import Project, paths
from patsynth.suggest.accuracy import Accuracy, LabelAccuracy
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.embeddings import Embed, Embedder
from patsynth_core.errors import PatsynthError
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.by_language import LanguageAccuracy
from patsynth_train.ranker import AddedRows, Ranker
from patsynth_train.settings import KernelRidgeSettings


def last_accuracy(project: Project) -> Accuracy | None:
    """The shipped model's accuracy, or None before a run or with too few labels to test it."""
    if not (project / paths.VERDICT).exists():
        return None
    stored = load_json(project / paths.VERDICT)
    if not stored["ratios"] or "micro_precision" not in stored["ratios"][0]["best"]["test"]:
        return None
    verdict = stored["ratios"][0]
    test, sampled = verdict["best"]["test"], verdict.get("sampled")
    rows = map(LabelAccuracy, verdict["positives"], test["precision"], test["recall"], test["f1"])
    return Accuracy(
        tested=verdict["tested"],
        precision=test["micro_precision"],
        recall=test["micro_recall"],
        f1=test["micro_f1"],
        interval=tuple(verdict["best"]["interval"]),
        labels=dict(zip(stored["labels"], rows, strict=True)),
        sampled=sampled and (sampled["patents"], sampled["micro_f1"], sampled["interval"]),
        leaf_f1=verdict.get("leaf_f1"),
        languages=[LanguageAccuracy(**row) for row in verdict.get("languages", ())],
    )


def quick_settings(project: Project) -> KernelRidgeSettings:
    """The settings of the grid's kernel ridge, or else default ones with the grid's embedder."""
    params = project.params
    listed = [params.classifiers[name] for name in params.grid.classifiers]
    own = (each for each in listed if isinstance(each, KernelRidgeSettings))
    return next(own, None) or KernelRidgeSettings(embedder=listed[0].embedder)


def quick_embedder(project: Project, *, quiet: bool = False) -> Embedder:
    name = project.locate(quick_settings(project).embedder)
    return Embedder(name, project.open_memo(), quiet=quiet)


def open_ranker(
    project: Project,
    labels: LabelHistory,
    taxonomy: Taxonomy,
    patents: Sequence[Document],
    embed: Embed,
) -> Ranker:
    """Make a ranker with the variant, and the LLM's rows and descriptions, that were shipped."""
    rows, weights, chosen = list[SyntheticDocument](), list[float](), None
    # Without a run that fits today's settings, it learns from people's labels alone.
    with suppress(OSError, LookupError, ValueError, PatsynthError):
        about = load_json(project / paths.MODEL / "model.json")["about"]
        chosen = about["chosen"]
        if about["uses_llm"]:
            from patsynth.project.store import open_experiment
            from patsynth_experiment.grid import shipped

            experiment = open_experiment(project)
            run = shipped(experiment).run
            for source, weight in zip(run.sources, about["added_weights"], strict=True):
                for row in experiment.rows(source, run):
                    now = tuple(x for x in labels.follow(row.labels) if x in taxonomy.column)
                    if isinstance(row, SyntheticDocument):
                        rows.append(replace(row, labels=now))
                        weights.append(weight)
            taxonomy = experiment.taxonomy_with(run.label_texts, taxonomy)
    return Ranker(
        taxonomy, patents, embed, quick_settings(project), chosen, AddedRows(rows, weights)
    )
