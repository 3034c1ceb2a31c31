"""The tables of docs/findings.md, from the projects that findings.py has run.

A claim of the study is a range for a figure. We agree if our 95% interval lies inside that range,
and disagree if it lies outside. Otherwise the claim cannot be told at this size.
"""

import re
from functools import cache, partial
from math import inf
from typing import NamedTuple

import numpy as np

from patsynth.project import Project, paths
from patsynth.project.store import open_experiment
from patsynth.project.study_files import load_result
from patsynth_eval.metrics import f1_by_seed, f1_by_seed_and_label
from patsynth_eval.significance import compare
from patsynth_experiment.grid import grid_results
from patsynth_train.thresholds import OWN_SHARE, blind_micro_f1, shrunk_thresholds

RECORDED, SMALL, SMALLER = "recorded", "smollm2_360m", "smollm2_135m"
CORPORA = {RECORDED: "Recorded", SMALL: "SmolLM2-360M", SMALLER: "SmolLM2-135M"}
MARGIN = 0.01
CLAIMS = {
    "above 0": (0, inf),
    "below 0": (-inf, 0),
    f"under +{MARGIN}": (-inf, MARGIN),
    f"within ±{MARGIN}": (-MARGIN, MARGIN),
    "within ±0.5": (-0.5, 0.5),
}
ABOVE, BELOW, NO_BETTER, SAME, WEAK = CLAIMS


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def __sub__(self, other):
        """From the far ends of both, which holds however the two figures are correlated."""
        return Interval(self.value - other.value, self.low - other.high, self.high - other.low)

    def __str__(self):
        return "{:+.3f} ({:+.3f} to {:+.3f})".format(*self)


def agreement(found, claim):
    least, most = CLAIMS[claim]
    if least < found.low and found.high < most:
        return "agrees"
    return "disagrees" if found.high < least or most < found.low else "cannot be told"


def cell(found, claim):
    if found is None:
        return ""
    if None in found:
        return "Undefined: **cannot be told**"
    return f"{found}: **{agreement(found, claim)}**"


def markdown(header, rows):
    lines = (header, ["---"] * len(header), *rows)
    text = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return re.sub(r"-(?=\d\.)", "\N{MINUS SIGN}", text)


def claims(rows, columns=None):
    """A row has a comparison, the study's figure, its claim, and our figure for each column."""
    columns = columns or {None: "Here"}
    return markdown(
        ["Comparison", "The study", "Its claim", *columns.values()],
        [
            [name, study, claim, *(cell(ours(key) if key else ours, claim) for key in columns)]
            for name, study, claim, ours in rows
        ],
    )


class Part:
    """One of the finished projects."""

    def __init__(self, folder):
        self.folder, self.experiment = folder, open_experiment(Project(folder))
        self.results = cache(partial(grid_results, self.experiment))

    def predicted(self, name, ratio="original", **place):
        """The test labels that a run of the grid gave. None if there is no such run."""
        runs = (each for each in self.results(ratio) if each.run.name == name)
        return next((x.predicted for x in runs if place.items() <= x.run.place.items()), None)

    def with_shrunk_thresholds(self, name, classifier):
        """The same, had the run set our default thresholds on its validation patents."""
        runs = (each for each in self.results("original") if each.run.name == name)
        [held_out] = next(x.rounds for x in runs if x.run.place["classifier"] == classifier)
        cuts = (
            shrunk_thresholds(each.astype(np.float32), OWN_SHARE["micro_f1"])
            for each in held_out.validation_scores
        )
        given = (scores >= cut for scores, cut in zip(held_out.scores, cuts, strict=True))
        return np.array([self.experiment.prepared.taxonomy.imply_parents(each) for each in given])

    def between(self, before, after):
        if before is None or after is None:
            return None
        found = compare(self.experiment.truth, before, after, self.experiment.families)
        return Interval(found.gain, found.gain_low, found.gain_high)

    def row(self, path, generator=None, **wanted):
        """The first such row of the table STUDY or STUDY/TABLE. None if there is none."""
        study, _, name = path.partition("/")
        tables = load_result(self.folder / paths.STUDIES / study).tables
        rows = next((each.rows for each in tables if name in ("", each.name)), [])
        wanted |= {"generator": generator} if generator else {}
        return next((row for row in rows if wanted.items() <= row.items()), None)

    def gain(self, path, generator=None, column="gain", **wanted):
        row = self.row(path, generator, **wanted)
        return row and Interval(*(row[column + end] for end in ("", "_low", "_high")))

    def variant(self, path, name, **wanted):
        """A function from a generator to this variant's gain."""
        return partial(self.gain, path, variant=name, **wanted)


def minus(one, other):
    return lambda key: one(key) and other(key) and one(key) - other(key)


def central(part):
    truth, arms = part.experiment.truth, ("real_only", "duplicate", "write")

    columns = {
        partial(part.predicted, classifier="study"): "Its recipe on MiniLM",
        partial(part.with_shrunk_thresholds, classifier="study"): "With our thresholds",
        partial(part.predicted, classifier="kernel_ridge"): "Our default classifier",
    }

    def scores(predicted):
        micro = f1_by_seed(truth, predicted)
        macro = f1_by_seed_and_label(truth, predicted).mean()
        return f"{micro.mean():.3f} ± {micro.std():.3f} ({macro:.3f})"

    names = ("Real only", "Duplicate-to-match", "Real plus synthetic")
    study = ("0.120 ± 0.038 (0.021)", "0.678 ± 0.018 (0.423)", "0.702 ± 0.017 (0.475)")
    guess = f"{blind_micro_f1(truth):.3f}"
    yield markdown(
        ["Training set", "The study", *columns.values()],
        [
            ["Guessing", "", *[guess] * len(columns)],
            *(
                [name, theirs, *(scores(predict(arm)) for predict in columns)]
                for name, theirs, arm in zip(names, study, arms, strict=True)
            ),
        ],
    )

    def step(before, after):
        return lambda predict: part.between(predict(before), predict(after))

    volume, text = step(*arms[:2]), step(*arms[1:])
    rows = [
        ("Volume: duplicates over real only", "+0.558", ABOVE, volume),
        ("Text: synthetic over duplicates", "+0.024", ABOVE, text),
        ("Volume minus text", "+0.534", ABOVE, minus(volume, text)),
    ]
    yield claims(rows, columns)


def variants(part):
    mixing, scaling = (partial(part.variant, name) for name in ("mixing", "scaling"))
    whole = "100% of the corpus"
    corpus, cheap = scaling(whole), partial(part.variant, "augmentation")
    paraphrases = scaling(whole, strategy="paraphrase")
    filtered = part.variant("quality_filter", "P(real) from 0.5")
    synthetic_only = part.variant("substitution", "synthetic only (TSTR)")
    rows = [
        ("The corpus over real only", "+0.582", ABOVE, corpus),
        ("80% synthetic over 0%", "+0.026", ABOVE, mixing("80% synthetic")),
        ("100% synthetic over 0%", "-0.388", BELOW, mixing("100% synthetic")),
        ("Paraphrases over real only", "-0.120", BELOW, paraphrases),
        ("Synthetic only over real only", "Behind", BELOW, synthetic_only),
        ("The quality filter over none", "No gain", NO_BETTER, filtered),
        ("No filters over all", "Under 0.001", SAME, part.variant("filter_ablation", "no filter")),
        ("The corpus over EDA", "+0.348", ABOVE, minus(corpus, cheap("eda"))),
        ("The corpus over AugGPT", "+0.029", ABOVE, minus(corpus, cheap("AugGPT"))),
    ]
    yield claims(rows, CORPORA)
    ensemble = part.gain("ensembles", variant="all")
    titles = part.gain("extra_fields", variant="title only")
    rows = [
        ("All corpora over the best one", "Behind", BELOW, ensemble),
        ("EDA over real only", "+0.234", ABOVE, cheap("eda")(None)),
        ("AugGPT over real only", "+0.553", ABOVE, cheap("AugGPT")(None)),
        ("More text: abstracts over titles alone", "+0.057", ABOVE, Interval(0, 0, 0) - titles),
    ]
    yield claims(rows)
    yield from leakage(part)
    yield from search(part)


def leakage(part):
    check = partial(part.variant, "leakage")
    rows = [
        ("With label names masked", "+0.545", ABOVE, check("label names masked")),
        (
            "Without rows near a test patent",
            "None is near",
            ABOVE,
            check("no rows near a test patent"),
        ),
        ("On fine labels, in macro F1", "96% of it", ABOVE, check("fine labels only (macro)")),
    ]
    yield claims(rows, CORPORA)
    audits = [
        ("Samples that name a label", "0.79 to 0.91", "keywords", "synthetic_with_a_name"),
        ("Real patents that name a label", "0.50", "keywords", "real_with_a_name"),
        ("Spearman of a label's naming and its gain", "-0.14 to +0.09", "keywords", "spearman"),
        ("Highest cosine with a test patent", "0.88", "neighbours", "highest"),
    ]
    yield markdown(
        ["Audit", "The study", *CORPORA.values()],
        [
            [name, study, *(f"{part.row(f'leakage/{table}', x)[column]:.2f}" for x in CORPORA)]
            for name, study, table, column in audits
        ],
    )


def search(part):
    def index(name, hits):
        return part.variant("retrieval", name, added_hits=hits)

    def tuned(pairs, column="gain"):
        return partial(part.gain, "embedding_tuning", column=column, tuned_on=pairs)

    undiluted = part.variant(
        "retrieval/dilution", "synthetic added", added_hits="by labels", column="gain_over_real"
    )
    rows = [
        ("Indexed, never relevant", "-0.165", BELOW, index("augmented", "never relevant")),
        ("Indexed, judged by labels", "-0.165", BELOW, index("augmented", "by labels")),
        ("In place of real patents", "-0.074", BELOW, index("fixed size", "by labels")),
        ("Indexed, over as many real patents", "Behind", BELOW, undiluted),
        ("Synthetic pairs over no tuning", "-0.027", BELOW, tuned("synthetic")),
        ("Synthetic pairs over real", "-0.112", BELOW, tuned("synthetic", "gain_over_real")),
        ("Blended pairs over real", "+0.001", SAME, tuned("blended", "gain_over_real")),
    ]
    yield claims(rows, CORPORA)
    yield claims([("Real pairs over no tuning", "+0.085", ABOVE, tuned("real")(None))])


def ratios(part):
    def written(ratio, generator, strategy="synthesis"):
        own = "all" if generator == RECORDED and strategy == "synthesis" else strategy
        return part.predicted("write", ratio, generator=generator, strategy=own)

    def gain(ratio):
        return lambda x: part.between(part.predicted("real_only", ratio), written(ratio, x))

    def over_synthesis(ratio, strategy):
        return part.between(written(ratio, SMALLER), written(ratio, SMALLER, strategy))

    sizes = {ratio: len(real) for ratio, real in part.experiment.prepared.real.items()}
    rows = [
        (f"The gain at ratio {ratio}, {sizes[ratio]} patents", theirs, ABOVE, gain(ratio))
        for ratio, theirs in zip(sizes, ("+0.582", "+0.581", "+0.157"), strict=True)
    ]
    rows.append(("The gain at 1 minus that at 10", "+0.425", ABOVE, minus(gain("1"), gain("10"))))
    yield claims(rows, CORPORA)

    def link(study, measure, ratio):
        return part.gain(f"{study}/correlations", column="pearson", measure=measure, ratio=ratio)

    reversal = part.gain("fidelity/regimes", None, "difference", measure="mmd", other_ratio="10")
    rows = [
        ("Paraphrase over synthesis at 1", "-0.673", BELOW, over_synthesis("1", "paraphrase")),
        ("Paraphrase over synthesis at 5", "+0.011", ABOVE, over_synthesis("5", "paraphrase")),
        ("Paraphrase over synthesis at 10", "Ahead", ABOVE, over_synthesis("10", "paraphrase")),
        ("Pearson of MMD and gain at ratio 1", "+0.95", ABOVE, link("fidelity", "mmd", "1")),
        ("Pearson of MMD and gain at ratio 5", "-0.50", BELOW, link("fidelity", "mmd", "5")),
        ("Pearson of MMD and gain at ratio 10", "-0.73", BELOW, link("fidelity", "mmd", "10")),
        ("The reversal: ratio 1 minus ratio 10", "+1.68", ABOVE, reversal),
        ("Pearson of a judge's grade and gain", "+0.24", WEAK, link("judge", "mean_grade", "1")),
    ]
    yield claims(rows)
    yield load_result(part.folder / paths.STUDIES / "judge").finding
    measures = load_result(part.folder / paths.STUDIES / "fidelity").tables[0].rows
    yield markdown(
        ["Texts", "Strategy", "MMD", "MAUVE"],
        [
            [
                CORPORA.get(name := row["generator"], name),
                row["strategy"] or "",
                f"{row['mmd']:.3f}",
                f"{row['mauve']:.2f}",
            ]
            for row in measures
            if row["ratio"] == "1"
        ],
    )
    yield markdown(
        ["Strategy", *(f"Over `synthesis` at ratio {ratio}" for ratio in sizes)],
        [
            [f"`{name}`", *(str(over_synthesis(ratio, name)) for ratio in sizes)]
            for name in ("angled", "grounded", "all")
        ],
    )


def losses(part):
    study = {
        "weighted_bce": ("+0.266", ABOVE),
        "focal": ("+0.363", ABOVE),
        "asymmetric": ("+0.233", ABOVE),
        "class_balanced": ("-0.030", NO_BETTER),
        "distribution_balanced": ("+0.029", ABOVE),
    }
    yield claims([(f"`{x}` over `bce`", *study[x], part.gain("losses", variant=x)) for x in study])
    plain, guess = part.row("losses")["micro_f1"], blind_micro_f1(part.experiment.truth)
    yield f"`bce` scores {plain:.3f}, and guessing scores {guess:.3f}."


def order(part):
    taught = partial(part.variant, "curriculum")
    instead = partial(part.variant, "substitution")
    rows = [
        ("Synthetic, then real, over mixed", "Behind", BELOW, taught("synthetic, then real")),
        ("Real, then synthetic, over mixed", "Far behind", BELOW, taught("real, then synthetic")),
        ("Interleaved over mixed", "Behind", BELOW, taught("interleaved")),
        ("TSTR+R over real only", "Ahead", ABOVE, instead("synthetic, then real (TSTR+R)")),
    ]
    yield claims(rows, {name: CORPORA[name] for name in (RECORDED, SMALL)})


TABLES = {each.__name__: each for each in (central, variants, ratios, losses, order)}
