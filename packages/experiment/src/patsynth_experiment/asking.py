"""What asking the LLM about the hardest patents adds, and how far it agrees with people."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import product, starmap

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.rounds import Round
from patsynth_core.settings import Metric
from patsynth_eval.metrics import f1_by_seed, f1_by_seed_and_label, score
from patsynth_eval.significance import compare, standard_error
from patsynth_experiment.correction import Blend, Correction, Said, ask_in_rounds
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_experiment.results import Result, RoundResult
from patsynth_experiment.study_result import Chart, Row, StudyResult, Table
from patsynth_gen.settings import GeneratorSettings
from patsynth_train.thresholds import f1

REPORTED_SHARE = 0.25
SHARES = (0.0, 0.05, 0.1, 0.25, 0.5, 0.75, 1.0)
WITH_CLASSIFIER, ALONE = "the shipped model and the LLM", "the LLM alone"
# A weight above one half gives no labels that a lower one does not give at some threshold.
WEIGHTS, CUTS = (0.5, 0.4, 0.3, 0.2, 0.1), [step / 40 for step in range(4, 28)]


class Asked:
    """The tested patents that the LLM was asked about, with its answers and the classifier's.

    `rows` are their positions among all tested patents.
    """

    def __init__(
        self, experiment: Experiment, shipped: Result, answers: Sequence[ModelLabelled]
    ) -> None:
        self.experiment, self.shipped, self._held_out = experiment, shipped, answers
        self._split, self._taxonomy = experiment.prepared.split, experiment.prepared.taxonomy
        position = {each.id: row for row, each in enumerate(self._split.tested)}
        self.answers = [each for each in answers if each.patent.id in position]
        self.rows = [position[each.patent.id] for each in self.answers]
        self._scored = self._split.scored(self._split.tested, self._taxonomy)[self.rows]
        self.said = _matrix(experiment, self.answers) & self._scored

    @cached_property
    def _embeddings(self) -> Floats:
        settings = self.experiment.params.classifiers[self.shipped.run.classifier]
        embed = Embedder(settings.embedder, self.experiment.memo)
        return embed([each.patent.text for each in self.answers])

    @cached_property
    def blends(self) -> list[Blend]:
        """The one that each round's validation patents choose. The last is the shipped model's."""
        return list(map(self._blend, self._split.rounds, self.shipped.rounds))

    def _blend(self, own: Round, result: RoundResult) -> Blend:
        split, patents = self._split, self._split.validated(own)
        hidden = {each.id for each in split.part(*own.held_out)}
        answered = (each for each in self._held_out if not each.answer.fault)
        usable = {x.patent.id: x for x in answered if hidden.isdisjoint(x.answer.shown)}
        rows = [row for row, each in enumerate(patents) if each.id in usable]
        patents = [patents[row] for row in rows]
        scored = split.scored(patents, self._taxonomy)
        return choose_blend(
            self._taxonomy.matrix(patents) & scored,
            _matrix(self.experiment, [usable[each.id] for each in patents]) & scored,
            result.validation_scores[:, rows].astype(np.float32) * scored,
            split.families(patents),
            self.experiment.params.grid.metric,
        )

    def predicted(self, share: float) -> Bools:
        """By seed: the labels after asking about `share` of the patents, as `predict --ask` does.

        Each fold is asked about by itself, since its answers were shown the other folds' labels.
        """
        rows, start, predicted = np.array(self.rows), 0, self.shipped.predicted[:, self.rows]
        for number, result in enumerate(self.shipped.rounds if share else ()):
            end = start + result.test.shape[1]
            own = np.flatnonzero((start <= rows) & (rows < end))
            for seed, labels in enumerate(predicted):
                labels[own] = self._after_asking(number, seed, own, rows[own] - start, share)
            start = end
        return np.asarray(self._taxonomy.imply_parents(predicted) & self._scored)

    def _after_asking(
        self, number: int, seed: int, own: Integers, tested: Integers, share: float
    ) -> Bools:
        """A round's patents are at `own` among the answers, and at `tested` in its result."""
        result, embeddings = self.shipped.rounds[number], self._embeddings[own]
        labels, scores = result.test[seed, tested], result.scores[seed, tested].astype(np.float32)

        def ask(rows: Integers) -> Said:
            usable = (x for x in rows.tolist() if not self.answers[own[x]].answer.fault)
            return {x: self.said[own[x]].astype(np.float32) for x in usable}

        labelled = len(self.experiment.prepared.real[self.shipped.run.ratio])
        said = ask_in_rounds(embeddings, scores, round(share * len(own)), ask, {}, labelled)
        if said and not self.experiment.params.screening.recall:
            correction = Correction.fit(embeddings, scores, said, labelled)
            labels = correction.labels(embeddings, scores, result.thresholds[seed])
            labels &= ~result.off_topic[seed, tested, None]
        labels[list(said)] = self.blends[number].gives(self.said[own], scores)[list(said)]
        return np.asarray(labels)

    @property
    def beats_classifier(self) -> bool:
        """Whether the answers alone are clearly better than the shipped model's labels."""
        experiment, own = self.experiment, self.predicted(0)
        truth, families = experiment.truth[self.rows], experiment.families[self.rows]
        said = np.broadcast_to(self.said, own.shape)
        return (
            compare(truth, own, said, families, experiment.params.grid.metric).verdict == "helped"
        )


def choose_blend(
    truth: Bools, said: Bools, scores: Floats, families: Integers, metric: Metric
) -> Blend:
    """The best blend, if it leads the answers by a standard error, and the classifier by two.

    The classifier gets its best threshold too. Otherwise a blend could hide worthless answers by
    all but ignoring them. `scores` are by seed.
    """

    def f1_of(blend: Blend) -> float:
        return float(np.mean([f1(truth, each, metric) for each in blend.gives(said, scores)]))

    best = max(starmap(Blend, product(WEIGHTS, CUTS)), key=f1_of)
    for rival, errors in ((Blend(), 1), (max((Blend(0, cut) for cut in CUTS), key=f1_of), 2)):
        theirs, ours = rival.gives(said, scores), best.gives(said, scores)
        lead = f1_of(best) - f1_of(rival)
        if lead <= 0 or lead <= errors * standard_error(truth, theirs, ours, families, metric):
            return Blend()
    return best


def _matrix(experiment: Experiment, answers: Sequence[ModelLabelled]) -> Bools:
    labels = [Document(id="", labels=each.answer.labels) for each in answers]
    return experiment.prepared.taxonomy.matrix(labels)


def asking_curve(asked: Asked, settings: GeneratorSettings) -> StudyResult:
    truth, answers = asked.experiment.truth[asked.rows], [each.answer for each in asked.answers]
    read, written, cached = 1000 * np.mean(
        [(e.prompt_tokens, e.completion_tokens, e.cached_tokens) for e in answers], axis=0
    )

    def row(method: str, share: float, predicted: Bools) -> Row:
        return {
            "method": method,
            "share_asked": share,
            "micro_f1": float(f1_by_seed(truth, predicted).mean()),
            "macro_f1": float(f1_by_seed_and_label(truth, predicted).mean()),
            "tokens_per_1000_patents": round(share * (read + written)),
            "cost_per_1000_patents": share * settings.cost(read, written, cached)
            if settings.has_prices
            else None,
        }

    rows = [row(WITH_CLASSIFIER, share, asked.predicted(share)) for share in SHARES]
    rows.append(row(ALONE, 1.0, asked.said[None]))
    by_share = {share: each["micro_f1"] for share, each in zip(SHARES, rows, strict=False)}
    price = "cost_per_1000_patents" if settings.has_prices else "tokens_per_1000_patents"
    failed = sum(bool(each.fault) for each in answers)
    return StudyResult(
        title="Asking the LLM",
        finding=(
            f"Micro F1 is {by_share[0]:.3f} without asking, {by_share[REPORTED_SHARE]:.3f} with "
            f"patsynth predict --ask {REPORTED_SHARE}, and {rows[-1]['micro_f1']:.3f} from the "
            "LLM alone."
        )
        + " An answer is blended with the classifier's probabilities, which validation preferred."
        * (asked.blends[-1] != Blend()),
        method=(
            f"Measured on {len(answers):,} held-out patents, asking in rounds and correcting the "
            "classifier by the answers. Those without a usable answer "
            f"({failed:,}) keep the classifier's labels, and get none from the LLM alone."
        ),
        tables=[
            Table(
                name="shares",
                caption="F1 against the share of patents asked about, and what that costs",
                rows=rows,
                chart=Chart(
                    kind="line", x="share_asked", y="micro_f1", series=("method",), top_x=price
                ),
            )
        ],
    )


def agreement(experiment: Experiment, answers: Sequence[ModelLabelled]) -> StudyResult | None:
    """The model's labels against people's, on the patents that have both."""
    known = {each.id: each for each in experiment.answered.split.documents}
    both = {e.patent.id: e for e in answers if e.patent.id in known and not e.answer.fault}
    if not both:
        return None
    taxonomy = experiment.prepared.taxonomy
    truth = taxonomy.matrix([known[each] for each in both])
    said = _matrix(experiment, list(both.values()))
    scores = asdict(score(truth, said[None]))
    rows: list[Row] = [
        {
            "label": label.name,
            "given_by_people": int(truth[:, column].sum()),
            "given_by_the_model": int(said[:, column].sum()),
            **{name: scores[name][column] for name in ("precision", "recall", "f1")},
        }
        for column, label in enumerate(taxonomy)
    ]
    return StudyResult(
        title="The LLM's agreement with people",
        finding=(
            f"On {len(both):,} patents that have both, the model's labels agree with people's at a "
            f"micro F1 of {scores['micro_f1']:.3f}."
        ),
        method="The model that gave the supplied labels may have been shown people's."
        * any(each.supplied for each in both.values()),
        tables=[
            Table(
                name="labels",
                caption="Agreement per label, the most common first",
                rows=sorted(rows, key=lambda each: -int(each["given_by_people"] or 0)),
            )
        ],
    )
