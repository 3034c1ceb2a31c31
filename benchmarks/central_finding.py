"""The study's central finding with a small encoder: is the gain from synthetic text just volume?

    python benchmarks/central_finding.py CORPUS --synthetic data/corpora/smollm2_360m.jsonl

CORPUS is as for peers.py. The synthetic corpus comes from a patsynth run on the same training set.
"""

from pathlib import Path

from patsynth_core.storage import load_corpus
from patsynth_experiment.sources import DUPLICATES, WRITTEN
from peers import SEED, STUDY, Corpus, encoder_settings, fine_tuning_parser

# Table 3 of the study: bert-for-patents at a ratio of 1:1.
PAPER_MICRO_F1 = {"real_only": 0.120, "duplicate": 0.678, "synthetic": 0.702}
SOURCES = {"real_only": [], "duplicate": [DUPLICATES], "synthetic": [WRITTEN]}
RECIPES = {"study": STUDY, "patsynth": {}}


def main():
    parser = fine_tuning_parser(__doc__)
    parser.add_argument("--synthetic", type=Path, required=True)
    parser.add_argument("--recipe", choices=RECIPES, default="study")
    parser.add_argument("--only", nargs="+", choices=PAPER_MICRO_F1, default=PAPER_MICRO_F1)
    options = parser.parse_args()
    corpus = Corpus(options.corpus, options.train)
    settings = encoder_settings(options, **RECIPES[options.recipe])
    trainer = corpus.trainer(settings, load_corpus(options.synthetic))
    print("| Mix | Validation micro F1 | Test micro / macro F1 | The study |\n|---|---|---|---|")
    for mix in options.only:
        blocks = trainer.rows.blocks([(each, trainer.added) for each in SOURCES[mix]], SEED)
        scores = corpus.scored(trainer.fit(blocks, [1] * len(blocks), SEED).outputs)
        print(f"| {mix} | {scores} | {PAPER_MICRO_F1[mix]:.3f} |", flush=True)


if __name__ == "__main__":
    main()
