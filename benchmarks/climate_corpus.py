"""Cut a second corpus from the demo's table: climate technology, by its Y02 symbols.

python benchmarks/climate_corpus.py FOLDER
"""

import shutil
import sys
from itertools import compress
from pathlib import Path

from harness import write_csv
from patsynth_core.imbalance import cover_labels
from patsynth_readers import read_taxonomy
from patsynth_readers.demo.download import demo_table
from patsynth_readers.settings import DemoSettings
from table_corpus import cut_corpus

LABELS = Path(__file__).with_name("climate_labels.csv")


def main(folder):
    taxonomy = read_taxonomy(str(LABELS))
    sizes = DemoSettings(train=1500, validation=500, test=800, unlabelled=0)
    corpus = cut_corpus(demo_table(), taxonomy, sizes, seed=0)
    few = list(compress(corpus.train, cover_labels(taxonomy.matrix(corpus.train), 2)))
    ordered = few + [each for each in corpus.train if each not in few]
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(LABELS, folder / "labels.csv")
    write_csv(folder / "train_few.csv", few)
    write_csv(folder / "train_300.csv", ordered[:300])
    write_csv(folder / "train_all.csv", ordered)
    write_csv(folder / "unlabelled.csv", ordered[300:], labels=False)
    write_csv(folder / "validation.csv", corpus.validation)
    write_csv(folder / "test.csv", corpus.test)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
