"""`patsynth simulate`: a labelled file, checked and screened again."""

from collections.abc import Iterator, Mapping
from math import ceil

from patsynth import project
from patsynth.project.decisions.reading import load_labelled, open_file
from patsynth.project.params import read_settings
from patsynth_core.embeddings import Embedder
from patsynth_core.errors import InputError
from patsynth_core.memo import Memo
from patsynth_core.progress import note, progress
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_experiment.simulating import Read, simulate
from patsynth_readers import read_taxonomy
from patsynth_readers.labelling import give_labels
from patsynth_readers.labels import LabelMatcher
from patsynth_readers.merging import merge, with_unique_ids
from patsynth_train.settings import ScreeningSettings


def replay(
    source: str,
    recall: float,
    seed: int,
    *,
    screen: str | None,
    labels: str | None,
    negatives: bool,
    columns: Mapping[str, str],
    sheet: str | None,
) -> Iterator[Read]:
    settings = read_settings(columns=columns, sheet=sheet)
    given = read_taxonomy(labels) if labels else None
    file = load_labelled(open_file(source, "documents", settings), settings, given)
    taxonomy, doubts = give_labels([file], given, None)
    merged = merge([file.records], ["documents"])
    patents = list(with_unique_ids([each.document for each in merged]))
    screening = ScreeningSettings(
        recall=recall, label=screen and LabelMatcher(taxonomy).one(screen)
    )
    relevant = sum(screening.is_relevant(taxonomy.with_ancestors(x.labels)) for x in patents)
    if not relevant:
        raise InputError(
            f"{source} has no relevant patent, so there is nothing to find. It needs a column of "
            "yes and no, or of labels: name it with --column labels=HEADER."
        )
    if (silent := sum(not each.answered for each in merged)) and not negatives:
        raise InputError(
            f"{source} says nothing of {silent:,} of its {len(patents):,} patents. Label them all, "
            "or give --negatives if an empty cell means no."
        )
    for warning in (*file.stream.warnings(), *doubts):
        note(f"Warning: {warning}")
    memo = Memo(project.memo_path()) if project.memo_path().exists() else None
    read: list[Read] = []
    embed = Embedder(DEFAULT_EMBEDDER, memo)
    embed([each.text for each in patents])
    with progress("Reading", len(patents)) as advance:
        for each in simulate(patents, taxonomy, screening, embed, seed):
            read.append(each)
            advance(1)
            yield each
    note(_outcome(read, recall))


def _outcome(read: list[Read], recall: float) -> str:
    places = [number for number, each in enumerate(read, start=1) if each.relevant]
    stop = next(number for number, each in enumerate(read, start=1) if each.stop)
    reached = places[ceil(round(recall * len(places), 6)) - 1]
    return (
        f"{recall:.0%} of the {len(places):,} relevant patents were found after reading "
        f"{reached:,} of {len(read):,}. The rule allowed stopping after {stop:,}, with "
        f"{sum(each <= stop for each in places) / len(places):.1%} found."
    )
