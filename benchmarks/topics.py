"""Proposed topics beside BERTopic's, from the same embeddings, against the true labels.

    python benchmarks/topics.py CORPUS [CORPUS ...]

It needs `pip install bertopic`. The patents are those of test.csv. Agreement is the adjusted mutual
information of topics and labels, over each patent's most specific labels. BERTopic's outliers go to
their nearest topic, which raises its figure. Its time leaves out its import and first compilation.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from bertopic import BERTopic
from sklearn.metrics import adjusted_mutual_info_score

from harness import project
from patsynth import read_documents
from patsynth.topics.proposal import propose_topics
from patsynth_core.embeddings import Embedded, Embedder
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_readers import read_taxonomy


def agreement(patents, taxonomy, topics):
    rows = zip(patents, topics, strict=True)
    pairs = [(label, topic) for x, topic in rows for label in taxonomy.most_specific(x.labels)]
    return adjusted_mutual_info_score(*zip(*pairs, strict=True))


def ours(patents, embeddings, count=None):
    """Titles and phrases are embedded anew, and that time counts."""
    known, fresh = {x.text for x in patents}, Embedder(DEFAULT_EMBEDDER, quiet=True)
    found = propose_topics(patents, lambda x: (embeddings if x[0] in known else fresh)(x), count)
    leaves = (each for each in found if each.parent is not None)
    topic_of = {member: at for at, leaf in enumerate(leaves) for member in leaf.members}
    of_family = {x.family or x.id: topic_of[x.id] for x in patents if x.id in topic_of}
    return [of_family[each.family or each.id] for each in patents]


def theirs(patents, embeddings, seed):
    np.random.seed(seed)
    texts, model = [each.text for each in patents], BERTopic()
    topics, _ = model.fit_transform(texts, embeddings(texts))
    if -1 not in topics:
        return topics
    return model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=embeddings(texts))


def main(corpora):
    embed = Embedder(DEFAULT_EMBEDDER, project.open_memo())
    for corpus in corpora:
        patents, taxonomy = (
            read_documents(corpus / "test.csv"),
            read_taxonomy(corpus / "labels.csv"),
        )
        embeddings = Embedded([each.text for each in patents], embed)
        count = len(set(theirs(patents, embeddings, 0)))
        methods = {f"BERTopic, seed {seed}": (theirs, seed) for seed in range(3)}
        methods |= {"patsynth": (ours, None), "patsynth, with as many": (ours, count)}
        for name, (method, option) in methods.items():
            started = time.perf_counter()
            topics = method(patents, embeddings, option)
            seconds, score = time.perf_counter() - started, agreement(patents, taxonomy, topics)
            print(f"{corpus.name}, {name}: {len(set(topics))} topics, {score:.3f}, {seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=Path)
    main(**vars(parser.parse_args()))
