"""`patsynth simulate`: screening replayed on a file whose labels are all known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from patsynth.decisions.current import Decisions
from patsynth.decisions.history import History
from patsynth.decisions.sheet_rows import load_labelled, open_file
from patsynth.patents.table import PatentTable
from patsynth.project import Project
from patsynth.project.params import read_settings
from patsynth.suggest.queue import ReviewQueue
from patsynth.suggest.stopping import USUAL_RECALL
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed, Embedder
from patsynth_core.errors import InputError
from patsynth_core.progress import note, progress
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_core.taxonomy import Taxonomy
from patsynth_eval.stopping import may_stop
from patsynth_readers import read_taxonomy
from patsynth_readers.labelling import give_labels
from patsynth_readers.labels import LabelMatcher
from patsynth_train.ranker import Ranker
from patsynth_train.settings import ScreeningSettings

# The classifier learns again after each patent at first, and later after this share of those read.
REFIT_SHARE = 0.02


@dataclass(frozen=True, slots=True)
class ReadPatent:
    """A patent that was read. `stop` says whether the rule allows stopping after it."""

    id: str
    relevant: bool
    stop: bool


def simulate(
    table: PatentTable, taxonomy: Taxonomy, screening: ScreeningSettings, embed: Embed, seed: int
) -> Iterator[ReadPatent]:
    """Read as in the page: one patent of each family, whose answer covers the others.

    Patents without text come last.
    """
    documents, recall = table.documents, screening.recall or USUAL_RECALL
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(table.stands_for_family))
    patents, has_text = [documents[row] for row in rows], table.has_text[rows]
    ranker = Ranker(taxonomy, patents, embed)
    queue = ReviewQueue(Decisions(table, History()), screening)
    features, unread = ranker.features(patents), np.arange(len(patents))
    labelled: list[Document] = []
    found: list[bool] = []

    def is_relevant(patent: Document) -> bool:
        return screening.is_relevant(taxonomy.with_ancestors(patent.labels))

    while len(unread):
        outputs = ranker.fit(labelled).outputs_of(features[unread])[0]
        relevance = np.where(has_text[unread], screening.relevance(outputs, taxonomy), -np.inf)
        lots = unread + len(patents) * ~has_text[unread]
        count = max(1, int(REFIT_SHARE * len(found)))
        best = queue.best_first(taxonomy, relevance, lots, count, has_found=any(found))
        picks = [at for at, _ in best]
        for at in unread[picks]:
            members = [documents[row] for row in table.members(rows[at])]
            labelled += (replace(each, labels=patents[at].labels) for each in members)
            found.append(is_relevant(patents[at]))
            stop = may_stop(found, len(patents) - len(found), recall)
            for each in members:
                yield ReadPatent(each.id, is_relevant(each), stop and each is members[-1])
        unread = np.delete(unread, picks)


def replay(
    project: Project,
    source: str,
    recall: float,
    seed: int,
    *,
    screen: str | None,
    labels: str | None,
    negatives: bool,
    columns: Mapping[str, str],
    sheet: str | None,
) -> Iterator[ReadPatent]:
    """Check a labelled file, and yield its patents in the order that screening reads them."""
    settings = read_settings(columns=columns, sheet=sheet)
    given = read_taxonomy(labels) if labels else None
    file = load_labelled(open_file(source, "documents", settings), settings, given)
    taxonomy, doubts = give_labels([file], given, None)
    table = PatentTable()
    table.join(file.records)
    patents = table.documents
    screening = ScreeningSettings(
        recall=recall, label=screen and LabelMatcher(taxonomy).one(screen)
    )
    relevant = sum(screening.is_relevant(taxonomy.with_ancestors(x.labels)) for x in patents)
    if not relevant:
        raise InputError(
            f"{source} has no relevant patent, so there is nothing to find. It needs a column of "
            "yes and no, or of labels: name it with --column labels=HEADER."
        )
    if (silent := sum(not each.answered for each in table.patents)) and not negatives:
        raise InputError(
            f"{source} says nothing of {silent:,} of its {len(patents):,} patents. Label them all, "
            "or give --negatives if an empty cell means no."
        )
    for warning in (*file.stream.warnings(), *doubts):
        note(f"Warning: {warning}")
    memo = project.open_memo() if project.memo_path.exists() else None
    read: list[ReadPatent] = []
    embed = Embedder(DEFAULT_EMBEDDER, memo)
    embed([each.text for each in patents])
    with progress("Reading", len(patents)) as advance:
        for each in simulate(table, taxonomy, screening, embed, seed):
            read.append(each)
            advance(1)
            yield each
    note(_outcome(read, recall))


def _outcome(read: list[ReadPatent], recall: float) -> str:
    places = [number for number, each in enumerate(read, start=1) if each.relevant]
    stop = next(number for number, each in enumerate(read, start=1) if each.stop)
    reached = places[ceil(round(recall * len(places), 6)) - 1]
    return (
        f"{recall:.0%} of the {len(places):,} relevant patents were found after reading "
        f"{reached:,} of {len(read):,}. The rule allowed stopping after {stop:,}, with "
        f"{sum(each <= stop for each in places) / len(places):.1%} found."
    )
