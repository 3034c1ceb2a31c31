"""Training runs through the executor, and the model to ship."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.executor import Arrays, finished_cell, map_cells
from patsynth_core.executor.work import Work
from patsynth_core.progress import note
from patsynth_core.rounds import TEST
from patsynth_experiment.arms import uses_llm
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.grid import shipped
from patsynth_experiment.measured_fits import FitKeeper, as_arrays, measured_fit, ships_unchanged
from patsynth_experiment.results import Result
from patsynth_experiment.rows import Block
from patsynth_experiment.runs import Source, TrainingRun
from patsynth_experiment.trainer import Trainer
from patsynth_train.classifiers import FineTuned
from patsynth_train.model import Model


@dataclass(frozen=True)
class _Cell:
    trainer: Trainer
    keeps_fit: bool

    def __call__(self, argument: tuple[list[Block], int]) -> Arrays:
        result, fit = self.trainer.run_keeping_fit(*argument)
        if not self.keeps_fit:
            return result.arrays()
        chosen = cast(FineTuned, fit).only(int(result.rounds[-1].variant[0]))
        return {**result.arrays(), **as_arrays(chosen)}


def train(
    experiment: Experiment, runs: Sequence[TrainingRun], title: str, *, may_ship: bool = False
) -> Iterator[Result]:
    """Each run's result over the seeds. They are read from the memo as they are asked for."""
    keys: defaultdict[TrainingRun, list[str]] = defaultdict(list)
    params, memo = experiment.params, experiment.memo
    candidates: dict[TrainingRun, list[str]] = {}

    if params.executor.kind != "serial":
        _embed_ahead(experiment, runs)

    def cells() -> Iterator[tuple[str, Work]]:
        # Runs that differ only in what they add share a trainer, and so its features.
        groups: defaultdict[object, list[TrainingRun]] = defaultdict(list)
        for run in runs:
            groups[
                run.classifier, run.ratio, run.view, run.label_texts, *run.changes.items()
            ].append(run)
        for group in groups.values():
            trainer, ratio = trainer_for(experiment, group), group[0].ratio
            is_candidate = may_ship and ratio == params.grid.ratios[0]
            cell = _Cell(trainer, is_candidate and ships_unchanged(trainer, ratio))
            for run in group:
                if cell.keeps_fit:
                    candidates[run] = keys[run]
                sources = sources_of(experiment, run)
                for seed in params.grid.seeds:
                    blocks = cell.trainer.rows.blocks(sources, seed)
                    keys[run].append(key := cell.trainer.key(blocks, seed))
                    yield (
                        key,
                        Work(f"{run.name}, {run.condition}, seed {seed}", cell, (blocks, seed)),
                    )

    total = len(runs) * len(params.grid.seeds)
    devices = {getattr(params.classifiers[run.classifier], "device", "cpu") for run in runs}
    executor, gpus = params.executor.on_device(max(devices - {"cpu"}, default="cpu"))
    keep = FitKeeper(candidates, len(params.grid.seeds), memo).take
    map_cells(
        cells(),
        total=total,
        executor=executor,
        memo=memo,
        title=title,
        gpus=gpus,
        before_storing=keep,
    )
    return (Result.of(run, [finished_cell(key, memo) for key in keys[run]]) for run in runs)


def _embed_ahead(experiment: Experiment, runs: Sequence[TrainingRun]) -> None:
    for run in {each.classifier: each for each in runs}.values():
        own = [each for each in runs if each.classifier == run.classifier]
        trainer = trainer_for(experiment, own)
        embedder = Embedder(trainer.settings.embedder, experiment.memo)
        embedder.ahead(dict.fromkeys(trainer.texts), experiment.params.executor)


def _seen(run: TrainingRun, documents: Sequence[Document]) -> list[Document]:
    return list(map(run.view, documents) if run.view else documents)


def sources_of(experiment: Experiment, run: TrainingRun) -> list[tuple[Source, list[Document]]]:
    present = (each for each in run.sources if not experiment.is_empty(each, run))
    return [(each, _seen(run, experiment.rows(each, run))) for each in present]


def trainer_for(experiment: Experiment, runs: Sequence[TrainingRun]) -> Trainer:
    first, prepared = runs[0], experiment.prepared
    settings = experiment.params.classifiers[first.classifier].model_copy(update=first.changes)
    added = (row for run in runs for each in run.sources for row in experiment.rows(each, run))
    return Trainer(
        settings=settings,
        metric=experiment.params.grid.metric,
        taxonomy=experiment.taxonomy_with(first.label_texts),
        split=replace(prepared.split, documents=_seen(first, prepared.split.documents)),
        real=_seen(first, prepared.real[first.ratio]),
        pool=_seen(first, prepared.pool),
        added=_seen(first, list(dict.fromkeys(added))),
        embed=Embedder(settings.embedder, experiment.memo),
        screening=experiment.params.screening,
    )


def tested_models(experiment: Experiment) -> Iterator[tuple[Model, TrainingRun, list[Document]]]:
    """What each round would ship, fitted again, with the patents that the round tests on."""
    split, grid = experiment.prepared.split, experiment.params.grid
    for each, chosen in zip(split.rounds, shipped(experiment).rounds, strict=True):
        if not each.test:
            continue
        best, tested = int(chosen.validation_ap.argmax()), split.part(each.test)
        trainer, seed = trainer_for(experiment, [chosen.run]), grid.seeds[best]
        trainer = replace(
            trainer,
            split=replace(split, part_of=split.part_of | {one.id: TEST for one in tested}),
            real=[one for one in trainer.real if split.may_train_on(one, each.held_out)],
        )
        blocks = trainer.rows.blocks(sources_of(experiment, chosen.run), seed)
        weights, variant = chosen.weights[best].tolist(), int(chosen.variant[best])
        yield trainer.model(blocks, seed, weights, variant), chosen.run, tested


def shipped_model(
    experiment: Experiment, labelled: Sequence[Document]
) -> tuple[Model, TrainingRun, dict[str, object]]:
    """The run that validation chose, and a record of how it was made.

    It learns from all of `labelled`, also those that were cut off to validate and test. Only an
    imbalance ratio keeps its smaller training set. Where that adds no patent, a fine-tuned
    classifier is the very fit that was measured.
    """
    prepared, grid = experiment.prepared, experiment.params.grid
    chosen = shipped(experiment).rounds[-1]
    run, best = chosen.run, int(chosen.validation_ap.argmax())
    trainer, seed = trainer_for(experiment, [run]), grid.seeds[best]
    was_kept = ships_unchanged(trainer, run.ratio)
    if run.ratio == "original":
        # A tuned embedder has seen the training labels, so only other patents may set thresholds.
        is_tuned = experiment.store.is_tuned(trainer.settings.embedder)
        split = prepared.split.pooled(labelled, keep_training=is_tuned)
        trainer = replace(trainer, split=split, real=split.trainable)
    blocks = trainer.rows.blocks(sources_of(experiment, run), seed)
    weights, variant = chosen.weights[best].tolist(), int(chosen.variant[best])
    measured = measured_fit(trainer, trainer.key(blocks, seed), experiment.memo)
    if was_kept and not measured:
        note("The memo no longer has the fit that was measured, so it is trained again.")
    about = {
        **run.place,
        "arm": run.name,
        "uses_llm": uses_llm(run.name),
        "trained_on": run.description,
        "seed": seed,
        "training_patents": len(trainer.real),
        "added_rows": [len(block.rows[frozenset()]) for block in blocks[1:]],
        "added_weights": weights[1:],
        "chosen": trainer.learner.variants[variant],
        f"validation_{grid.metric}": float(chosen.validation_f1[best])
        if chosen.validation.size
        else None,
    }
    model = trainer.model(blocks, seed, weights, variant, measured)
    if model.decision.errors is not None:
        model.out_of_fold = trainer.out_of_fold(blocks, seed, weights, variant)
    return model, run, about
