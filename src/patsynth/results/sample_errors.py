"""What a fair sample says of a file's probabilities, and what the LLM's answers add to that."""

from collections.abc import Mapping

import numpy as np

from patsynth.decisions.llm_answers import StoredAnswer
from patsynth.results.counts import CERTAIN, is_open
from patsynth.results.fair_sample import FairSample
from patsynth.results.relabelled import Relabelled
from patsynth.results.sorter import Sorter
from patsynth_core.arrays import Floats, Integers
from patsynth_experiment.correction import doubts_of
from patsynth_experiment.out_of_fold import SMALLEST_SAMPLE

GROUPS = 10
UNMEASURED_WEIGHT = 0.5


def sample_errors(
    sorter: Sorter, sample: FairSample, chances: Integers, answers: Mapping[int, StoredAnswer]
) -> tuple[Integers, dict[str | None, Floats]]:
    """Return the chances moved toward the answers, and the errors that correct the unmoved ones.

    Errors are by today's labels, and under None for any label. A label has none if it was added,
    merged or moved since the run.

    An answer's gap is its distance from the classifier's probability. If the file's gaps are larger
    than the sample's, so are its errors: the gaps are a control variate. Doubtful patents were
    asked about most, so a sampled gap counts by the share asked among equally doubtful patents.
    """
    model, taxonomy, rows = sorter.model, sorter.taxonomy, list(answers)
    if not len(sample.errors):
        return chances, {}
    trained = model.trained_as if isinstance(model, Relabelled) else model.taxonomy.column.get
    columns: dict[str | None, int | None] = {label: trained(label) for label in model.labels}
    columns[None] = -1 if len(model.labels) == sample.errors.shape[1] - 1 else None
    errors = {label: sample.errors[:, at] for label, at in columns.items() if at is not None}
    if answers and (can_move := is_open(chances)).any():
        scores = chances / np.float32(CERTAIN)
        said = np.array([each.row(taxonomy) for each in answers.values()])
        is_asked = can_move[rows] & ~np.isnan(said)
        gaps, doubts = np.where(is_asked, said - scores[rows], 0), doubts_of(scores)
        is_measured = {each.model for each in answers.values()} == {sample.llm}
        weight = sample.weight if is_measured else UNMEASURED_WEIGHT
        edges = np.quantile(doubts[can_move.any(axis=1)], np.arange(1, GROUPS) / GROUPS)
        groups = np.digitize(doubts, edges) == np.arange(GROUPS)[:, None]
        shares = np.array([is_asked[x[rows]].sum(0) / can_move[x].sum(0).clip(1) for x in groups])
        shares = shares[np.digitize(sample.doubts, edges)]
        mean_gaps = gaps.sum(axis=0) / can_move.sum(axis=0).clip(1)
        for label in filter(None, errors if is_measured else ()):
            at, own = taxonomy.column[label], sample.gaps[:, columns[label]]
            errors[label] = errors[label] + weight * np.nan_to_num(
                mean_gaps[at] - shares[:, at] * own
            )
        chances = chances.copy()
        moved = (chances[rows] + weight * CERTAIN * gaps).round().clip(1, CERTAIN - 1)
        chances[rows] = np.where(is_asked, moved, chances[rows])
    asked = {label: each[~np.isnan(each)] for label, each in errors.items()}
    return chances, {label: each for label, each in asked.items() if len(each) >= SMALLEST_SAMPLE}
