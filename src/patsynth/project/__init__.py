"""Where a project keeps things. Paths are relative to its folder, as in dvc.yaml."""

import os
from pathlib import Path

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
GITIGNORE = Path(".gitignore")
PROMPTS = Path("prompts")
INPUT = Path("data/input")
DECISIONS = Path("data/decisions")
LOG = DECISIONS / "log.jsonl"
COPIES = DECISIONS / "files"
SNAPSHOT = Path("data/snapshot.jsonl")
CODE = Path("data/code")
READ = Path("data/read")
NOTES = READ / "notes.json"
SPLIT = Path("data/split")
ANSWERS = Path("data/answers.json")
RAW = Path("data/raw")
CORPORA = Path("data/corpora")
LLM = Path("data/llm")
LLM_DESCRIPTIONS = LLM / "descriptions.json"
MODEL_LABELS = LLM / "model_labelled.json"
LLM_ANSWERS = LLM / "asked.json"
LLM_FAILURES = LLM / "failures.json"
RETRY = Path("data/retry")
DESCRIPTIONS = Path("descriptions.csv")
EDITED_DESCRIPTIONS = CODE / "edited_descriptions.json"
SPENT = Path(".dvc/tmp/patsynth-spent.json")
PAIR_SOURCES = Path("data/pap2pat/sources")
BUILT_PAIRS = Path("data/pap2pat/built")
FUNNELS = Path("results/filters")
CELLS = Path("results/cells")
STUDIES = Path("results/studies")
ANALYSIS = Path("results/analysis")
DRAFTS = Path("results/pap2pat")
PLOTS = Path("results/plots")
VERDICT = Path("results/verdict.json")
METRICS = Path("metrics.json")
EMBEDDERS = Path("models/embedders")
MODEL = Path("models/best")
REPORT = Path("report/index.html")
LANDSCAPE = Path("report/landscape.html")
SUMMARY = Path("report/summary.txt")

# Set by `patsynth run`, which prints the summary itself, also when no stage had to run.
RUN_PRINTS_SUMMARY = "PATSYNTH_RUN"


TEMPLATE = Path(__file__).parent / "template"


def memo_path() -> Path:
    """Queued experiments run in a copy of the project, and share the original's memo."""
    return Path(os.environ.get("DVC_ROOT", ".")) / ".memo" / "memo.sqlite"


def home() -> Path:
    """The project's own folder, also for a queued experiment that runs in a copy of it."""
    original = memo_path().parent.parent
    return original if (original / PARAMS).is_file() else Path()


def remembered_models() -> Path:
    return memo_path().parent / "models"


def corpus_path(generator: str) -> Path:
    return CORPORA / f"{generator}.jsonl"


def funnel_path(generator: str) -> Path:
    return FUNNELS / f"{generator}.json"


def failed_requests() -> int:
    """How many requests of the latest llm stage failed."""
    from patsynth_core.storage import load_json

    return int(load_json(LLM_FAILURES)) if LLM_FAILURES.exists() else 0
