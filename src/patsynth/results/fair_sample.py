"""The labelled patents that represent the export, with scores from fits that never saw them.

They are those that were drawn at random, and the validation and test files. Estimated counts, and
the accuracy in a client's file, rest on them alone.
"""

from dataclasses import asdict, dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np

from patsynth.project import Project, paths
from patsynth.suggest.accuracy import Accuracy
from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document, Picked
from patsynth_core.files import file_digest, write_json
from patsynth_core.storage import load_json
from patsynth_experiment.correction import doubts_of
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.grid import shipped
from patsynth_experiment.out_of_fold import SMALLEST_SAMPLE
from patsynth_experiment.report.plain import on_leaves
from patsynth_experiment.verdict import FEWEST_SAMPLED
from patsynth_train.reference import Reference
from patsynth_train.review import lot
from patsynth_train.saving import load_model

FILE, FORMAT = paths.ANALYSIS / "fair_sample.json", 1
ADVISED, LARGEST = 100, 3000
ARRAYS = ("errors", "gaps", "doubts")


@dataclass(frozen=True)
class FairSample:
    """A row for each of `size` families, and a column for each of the model's labels.

    `errors` are the person's yes (1) or no (0) minus the classifier's probability, and NaN where
    the person was not asked. A last column is for having any label. A sample that is too small
    to correct counts has no rows. `reference` has the shares of the labels that it was given.

    If the run asked an `llm` about the sample, `gaps` are its yes or no minus the probability, or
    NaN for a patent without an answer. `doubts` are the classifier's.
    """

    size: int
    errors: Floats
    accuracy: Accuracy | None = None
    reference: Reference | None = None
    llm: str | None = None
    gaps: Floats = field(default_factory=lambda: np.zeros(0))
    doubts: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def weight(self) -> float:
        """The share of a gap that best predicts the error, by least squares."""
        gaps = self.gaps + 0 * self.errors[:, :-1]
        return float((np.nansum(gaps * self.errors[:, :-1]) / (1 + np.nansum(gaps**2))).clip(0, 1))

    def sentence(self) -> str:
        if not (found := self.accuracy):
            return "The classifier's accuracy was not measured on a fair sample of the patents."
        return (
            f"On a fair sample of {found.tested:,} patents, {found.precision:.0%} of the labels "
            f"that the classifier gives are right, and it finds {found.recall:.0%} of those that "
            f"apply: a micro F1 of {found.f1:.2f} ({found.interval[0]:.2f} to "
            f"{found.interval[1]:.2f})."
        ) + on_leaves(found.leaf_f1)

    def advice(self, source: str = "FILE") -> str:
        """What to do for estimated counts, if the sample gives none."""
        if len(self.errors):
            return ""
        if self.size >= SMALLEST_SAMPLE:
            return "Counts have no estimates until the model has learned from labelled patents."
        return (
            f"Counts have no estimates, since the last run had {self.size} patents that are known "
            f"to be a random sample. Label {ADVISED - self.size} more (at least "
            f"{SMALLEST_SAMPLE - self.size}) with `patsynth predict {source} --sample "
            f"{ADVISED - self.size} --out sample.xlsx`, add them and run again. If a file of "
            "yours is a random sample, add it with --random."
        )


NO_SAMPLE = FairSample(0, np.zeros((0, 0)))


def load_fair_sample(folder: Path) -> FairSample:
    """The sample of the model in `folder`. A model without its project has none."""
    project = Project.of_model(folder)
    if not (project and (project / FILE).exists() and (folder / "model.json").exists()):
        return NO_SAMPLE
    stored = load_json(project / FILE)
    if (stored["format"], stored["model"]) != (FORMAT, file_digest(folder / "model.json")):
        return NO_SAMPLE
    accuracy = stored["accuracy"] and Accuracy(**stored["accuracy"])
    reference = stored["reference"] and Reference(**stored["reference"])
    errors, gaps, doubts = (np.array(stored.get(name, []), dtype=float) for name in ARRAYS)
    return FairSample(stored["size"], errors, accuracy, reference, stored.get("llm"), gaps, doubts)


def save_fair_sample(project: Project, experiment: Experiment) -> FairSample:
    """Score the run's fair sample with its model. Only the errors are kept, and no patent."""
    split, taxonomy = experiment.answered.split, experiment.answered.taxonomy
    supplied, folder = {each.id for each in split.supplied}, project / paths.MODEL
    fair = [x for x in split.documents if x.id in supplied or x.picked == Picked.RANDOM]
    fair = sorted({split.group_of[each.id]: each for each in reversed(fair)}.values(), key=lot)
    # The labels of tested patents chose nothing, so the accuracy is theirs if they are enough.
    rows = [
        at for at, x in enumerate(split.tested) if x.id in supplied or x.picked == Picked.RANDOM
    ]
    tested = list(map(split.tested.__getitem__, rows))
    sample, given = NO_SAMPLE, shipped(experiment).predicted[:, rows]
    if len(fair) >= SMALLEST_SAMPLE:
        model = load_model(folder, experiment.memo)
        learned = {each.id for each in model.patents}
        fair = [x for x in fair if x.id not in learned or model.scores_to_count(x)][:LARGEST]
        new = [each for each in fair if each.id not in learned]
        predictions = {each.id: each for each in model.stream(new)}
        # A patent that the model cannot read is in no estimate either.
        fair = [each for each in fair if each.id in learned or predictions[each.id].scores]
        if len(fair) >= SMALLEST_SAMPLE and model.decision.errors is not None:
            scores = (model.scores_to_count(x) or predictions[x.id].scores for x in fair)
            chances = np.array([[each[label] for label in taxonomy.ids] for each in scores])
            truth, asked = taxonomy.matrix(fair), split.scored(fair, taxonomy)
            of_any = truth.any(axis=1) - chances.max(axis=1)
            errors = np.column_stack([np.where(asked, truth - chances, np.nan), of_any])
            sample = _with_gaps(FairSample(len(fair), errors), experiment, fair, chances)
        if len(tested) < FEWEST_SAMPLED:
            labelled = [Document(id="", labels=predictions[each.id].labels) for each in new]
            tested, given = new, taxonomy.matrix(labelled)[np.newaxis]
    accuracy, reference = _measured(experiment, tested, given)
    sample = replace(sample, size=len(fair), accuracy=accuracy, reference=reference)
    stored = {"format": FORMAT, "model": file_digest(folder / "model.json"), **asdict(sample)}
    for name in ARRAYS:
        values = getattr(sample, name).round(4)
        stored[name] = np.where(np.isnan(values), np.array(None), values).tolist()
    write_json(project / FILE, stored)
    return sample


def _with_gaps(
    sample: FairSample, experiment: Experiment, patents: list[Document], chances: Floats
) -> FairSample:
    answers = {x.patent.id: x.answer for x in experiment.store.answers() if not x.answer.fault}
    has_answer = np.array([[each.id in answers] for each in patents])
    if has_answer.sum() < SMALLEST_SAMPLE or not (consulted := experiment.params.consulted):
        return sample
    said = [replace(x, labels=answers[x.id].labels if x.id in answers else ()) for x in patents]
    gaps = np.where(has_answer, experiment.prepared.taxonomy.matrix(said) - chances, np.nan)
    return replace(sample, llm=consulted[1].model, gaps=gaps, doubts=doubts_of(chances))


def _measured(
    experiment: Experiment, patents: list[Document], given: Bools
) -> tuple[Accuracy | None, Reference | None]:
    split, taxonomy = experiment.answered.split, experiment.answered.taxonomy
    scored = split.scored(patents, taxonomy)
    truth, given = taxonomy.matrix(patents) & scored, given & scored
    if len(patents) < FEWEST_SAMPLED or not truth.any():
        return None, None
    shares = Reference.of(given[0], taxonomy)
    asked = {x: shares.given[x] for x in compress(taxonomy.ids, list(np.all(scored, axis=0)))}
    accuracy = Accuracy.of(truth, given, split.families(patents), taxonomy)
    return accuracy, replace(shares, given=asked)
