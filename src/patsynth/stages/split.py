"""The parts of the labelled patents, and the training set at each ratio."""

from collections import Counter
from itertools import compress, islice

from patsynth.project import Project, paths
from patsynth.project.store import save_prepared
from patsynth_core.imbalance import Balance, sample_ratio
from patsynth_core.progress import note
from patsynth_core.splits import split_documents
from patsynth_core.storage import load_documents, load_json, load_taxonomy
from patsynth_experiment.experiment import Prepared


def run(project: Project) -> None:
    params = project.params
    taxonomy = load_taxonomy(project / paths.READ / "labels.json")
    documents, validation, test, pool = (
        load_documents(project / paths.READ / f"{role}.jsonl")
        for role in ("documents", "validation", "test", "unlabelled")
    )
    remaining = iter(documents)
    batches = [
        list(islice(remaining, size)) for size in load_json(project / paths.READ / "batches.json")
    ]
    split = split_documents(batches, params.split, validation=validation, test=test, pool=pool)
    sizes = sorted(Counter(split.part_of.values()).items())
    note(f"Parts: {', '.join(f'{part} {size:,}' for part, size in sizes) or 'none'}.")
    for role, count in split.leaks.items():
        note(f"Left out of {role}: {count:,} that share a family or text with held-out patents.")

    trainable, real = split.trainable, {}
    labels = taxonomy.matrix(trainable)
    for ratio in params.grid.ratios:
        chosen = sample_ratio(labels, ratio)
        real[ratio] = list(compress(trainable, chosen))
        if len(params.grid.ratios) > 1 or ratio != "original":
            balance = Balance.of(labels[chosen])
            note(
                f"Ratio {ratio}: {balance.documents:,} training patents, median {balance.median:g} "
                f"per label, max/min {balance.max_over_min:.0f}, Gini {balance.gini:.2f}."
            )
    # A relative of a labelled patent would train while its family is held out.
    unrelated = [each for each in pool if not split.parts_behind(each)]
    former = [each for each in pool if split.parts_behind(each)]
    former += load_documents(project / paths.READ / "former_pool.jsonl")
    save_prepared(project, Prepared(taxonomy, split, real, unrelated, former))
