"""A kernel ridge classifier on centres and shared words, fitted to another one's outputs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import norm
from sklearn.preprocessing import normalize

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.queries.labels import label_hits
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.classifiers.kernel_ridge.digests import BUCKETS, DigestSpace, digests_of
from patsynth_train.classifiers.kernel_ridge.features import Features, FeatureSpace
from patsynth_train.classifiers.kernel_ridge.queries import QueryEvidence
from patsynth_train.classifiers.kernel_ridge.solver import embedding_kernel
from patsynth_train.distilling.centres import PatentClusters
from patsynth_train.linear import solve_positive
from patsynth_train.neighbours import PATENTS_PER_NEIGHBOUR, nearest
from patsynth_train.thresholds import DecisionRule
from patsynth_train.training_set import label_names

NEIGHBOUR_CENTRES = 6
BLENDS, BLENDED_AMONG = 5000, 20
LARGER_PART = (0.5, 0.8)
PENALTY = 0.03
INVENTED_POINTS = 800
# The teacher knows a labelled patent again by its rare words, as it would no new patent.
SHARE_OF_RARE_WORDS = 0.1
FEWEST_PEAKS, MOST_STRETCH = 5, 2


def fit_student(
    teacher: KernelRidge,
    decision: DecisionRule,
    taxonomy: Taxonomy,
    clusters: PatentClusters,
    added: Sequence[Document],
    embed: Embed,
) -> tuple[KernelRidge, DecisionRule]:
    """Fit a student to the teacher's outputs, and adjust the teacher's `decision` to it.

    The student sees a labelled patent only blended with another row.
    `taxonomy` has the queries that the student may use.
    """
    documents = [*clusters.patents, *added, *label_names(taxonomy)]
    rows = teacher.space.of(documents).with_claim_weight(teacher.claim_weight)
    shared_codes = np.flatnonzero(clusters.shared(rows.codes[: len(clusters.patents)]))
    names = rows[-len(taxonomy) :]
    kept, idf = _shared_words(teacher.space, clusters, rows[: len(clusters.patents)], names)
    digests, centres = digests_of(teacher.space), clusters.centres()
    most_neighbours = max(1, len(centres) // PATENTS_PER_NEIGHBOUR)
    space = DigestSpace(
        embed=embed,
        fields=teacher.space.fields,
        taxonomy=taxonomy,
        vocabulary=[*(digests[column] for column in kept), *BUCKETS],
        idf=idf,
        patents=centres,
        neighbours=min(NEIGHBOUR_CENTRES, most_neighbours, teacher.space.neighbours),
        neighbour_share=teacher.space.neighbour_share,
        codes=[teacher.space.codes[column] for column in shared_codes.tolist()],
        reads_claims_apart=teacher.claim_weight != 1,
    )
    support = _with_invented_points(np.concatenate([space.patents, names.plain]))
    student = replace(
        teacher,
        space=space,
        support=support,
        coefficients=np.zeros((1, len(support), len(taxonomy)), dtype=np.float32),
        word_weights=_of_words(teacher.word_weights[0], kept)[None],
        queries=_queries(teacher.queries, kept),
        names=space.smoothed(names.plain)[[taxonomy.column[label] for label in taxonomy.leaves]],
    )

    is_labelled = np.pad(clusters.is_labelled, (0, len(rows) - len(clusters.patents)))
    probes, mixing = _probes(rows, is_labelled, kept, teacher.space)
    words = sparse.hstack([probes.words[:, kept], sparse.csr_matrix((len(probes), len(BUCKETS)))])
    hits = mixing @ sparse.csr_matrix(label_hits(taxonomy, documents), dtype=np.float32)
    seen = replace(probes, embeddings=space.smoothed(probes.plain), words=words.tocsr(), hits=hits)
    basis = np.hstack(
        [seen.plain, embedding_kernel(seen.embeddings, support, teacher.gamma)], dtype=float
    )
    wanted, system = _of_text(teacher, probes), basis.T @ basis + PENALTY * np.eye(basis.shape[1])
    rest = wanted - _of_text(student, seen)
    solved = solve_positive(system, basis.T @ rest).astype(np.float32)
    linear, coefficients = np.split(solved, [seen.plain.shape[1]])
    by_code = None if teacher.by_code is None else teacher.by_code[shared_codes]
    student = replace(student, linear=linear, coefficients=coefficients[None], by_code=by_code)
    given = decision.labels(wanted, taxonomy).sum(axis=0)
    stretch = _stretch(wanted, wanted - rest + basis @ solved, given)
    return student, replace(decision, slopes=decision.slopes * stretch)


def _stretch(wanted: Floats, reached: Floats, given: Integers) -> Floats:
    """For each label, how much higher the teacher's top outputs are than the student's.

    A least-squares fit flattens the peaks of a rare label, which would then miss its threshold.
    The top is twice as many outputs as the label was `given`.
    """
    is_top = np.arange(len(wanted))[::-1, None] < np.maximum(FEWEST_PEAKS, 2 * given)
    high, flat = ((np.sort(each, axis=0) * is_top).sum(axis=0) for each in (wanted, reached))
    ratios = np.divide(high, flat, out=np.ones_like(flat), where=np.minimum(high, flat) > 0)
    return np.asarray(ratios.clip(1 / MOST_STRETCH, MOST_STRETCH))


def _of_text(classifier: KernelRidge, probes: Features) -> Floats:
    """The outputs without what the codes and the language change, which the student keeps."""
    return np.asarray(replace(classifier, by_code=None, languages=None).outputs_of(probes)[0])


def _of_words(weights: Floats, kept: Integers) -> Floats:
    """The weights of the words that stay, and none for the buckets."""
    return np.pad(weights[kept], ((0, len(BUCKETS)), (0, 0)))


def _queries(evidence: QueryEvidence | None, kept: Integers) -> QueryEvidence | None:
    """Its weights for the embedding are sums of real patents, so they are learned anew."""
    if not evidence:
        return None
    words = _of_words(evidence.word_weights, kept)
    return QueryEvidence(np.zeros_like(evidence.linear), words, evidence.hit_weights)


def _shared_words(
    space: FeatureSpace, clusters: PatentClusters, real: Features, names: Features
) -> tuple[Integers, Floats]:
    """The columns of the words that stay, and the IDF of those and of the buckets.

    A rare word of a label's name stays, since that is published anyway, but not its count.
    """
    shared, counts = clusters.shared(real.words), real.words.getnnz(axis=0)
    kept = np.flatnonzero(shared | (names.words.getnnz(axis=0) > 0))
    # A word of just one patent stands for those of a new text that no vocabulary has.
    squares = (counts * space.idf**2)[~shared & (counts > 1)].sum()
    unknown = np.sqrt(squares / max(1, counts[~shared].sum()))
    rare = space.idf[~shared].mean() if not shared.all() else 1.0
    idf = [*np.where(shared, space.idf, rare)[kept], *[unknown] * len(BUCKETS)]
    return kept, np.array(idf, dtype=np.float32)


def _with_invented_points(points: Floats) -> Floats:
    """More support, which rare labels need: two neighbours each, pushed away from a third point."""
    random = np.random.default_rng(0)
    first, third = random.integers(len(points), size=(2, min(INVENTED_POINTS, 8 * len(points))))
    around, _ = nearest(points[first], points, 12)
    second = random.permuted(np.sort(around), axis=1)[:, 0]
    return np.concatenate([points, normalize(points[first] + points[second] - 0.7 * points[third])])


def _probes(
    rows: Features, is_labelled: Bools, kept: Integers, space: FeatureSpace
) -> tuple[Features, sparse.csr_matrix]:
    """The rows but for the labelled patents, then blends of two rows, and the matrix that mixes.

    A row is blended with one near it, so that the blend has a subject, as a real patent has.
    """
    random, whole = np.random.default_rng(0), np.flatnonzero(~is_labelled)
    first, share = random.integers(len(rows), size=BLENDS), random.uniform(*LARGER_PART, BLENDS)
    around, cosines = nearest(rows.plain[first], rows.plain, BLENDED_AMONG + 1)
    others = np.take_along_axis(around, np.argsort(cosines, axis=1, kind="stable"), axis=1)[:, :-1]
    pairs = np.append(first, random.permuted(others, axis=1)[:, 0])
    places = (np.tile(np.arange(BLENDS), 2), pairs)
    blends = sparse.csr_matrix((np.concatenate([share, 1 - share]), places), (BLENDS, len(rows)))
    mixing = sparse.vstack([sparse.identity(len(rows), format="csr")[whole], blends], "csr", "f4")
    plain, is_rare = normalize(mixing @ rows.plain), ~np.isin(np.arange(len(space.idf)), kept)
    telling = rows.words.multiply(is_labelled[:, None]).multiply(is_rare)
    lengths = norm(mixing @ rows.words, axis=1)
    words = mixing @ (rows.words - (1 - SHARE_OF_RARE_WORDS) * telling)
    return replace(
        rows[np.append(whole, first)],
        embeddings=space.smoothed(plain),
        words=sparse.csr_matrix(words.multiply(1 / np.maximum(lengths, 1e-6)[:, None])),
        plain=plain,
        named=mixing @ rows.named,
        hits=mixing @ rows.hits,
    ), mixing
