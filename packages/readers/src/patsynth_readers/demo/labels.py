"""The demo's taxonomy: 9 CPC subclasses and 63 main groups, with short names."""

from pathlib import Path

from patsynth_core.taxonomy import Taxonomy
from patsynth_readers import read_taxonomy


def demo_taxonomy() -> Taxonomy:
    return read_taxonomy(str(Path(__file__).with_name("labels.csv")))
