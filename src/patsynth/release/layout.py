"""Where a release lies in a project, and what lies in it."""

from pathlib import Path

from patsynth.project.paths import RELEASE_RECORD, RELEASED_MODEL

RELEASE_FORMAT = 2

FOLDER = Path("release")
POINTER = Path("release.dvc")

RECORD = RELEASE_RECORD
CARD = Path("README.md")
LABELS = Path("labels.csv")
SPLITS = Path("splits.json")
MODEL_LABELS = Path("model_labelled.csv")
# These two are also the names of the artifacts in dvc.yaml.
CORPUS = Path("corpus")
MODEL = RELEASED_MODEL
PARQUET = CORPUS / "corpus.parquet"
LEAKAGE = CORPUS / "leakage.csv"
JSON_LINES = CORPUS / "corpus.jsonl"
