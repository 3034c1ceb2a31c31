"""Where a project keeps things. Paths are relative to its folder, as in dvc.yaml."""

from pathlib import Path

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
LOCK = Path("dvc.lock")
PROMPTS = Path("prompts")
INPUT = Path("data/input")
DECISIONS = Path("data/decisions")
LOG = DECISIONS / "log.jsonl"
COPIES = DECISIONS / "files"
# The patents that the tabs of the review page show.
SHOWN = Path(".memo/shown")
PRACTICE_LOG = DECISIONS / "practice.jsonl"
SNAPSHOT = Path("data/snapshot.jsonl")
CODE = Path("data/code")
READ = Path("data/read")
NOTES = READ / "notes.json"
SPLIT = Path("data/split")
ANSWERS = Path("data/answers.json")
RAW = Path("data/raw")
CORPORA = Path("data/corpora")
LLM = Path("data/llm")
LLM_TEXTS = {"describe": LLM / "descriptions.json", "query": LLM / "queries.json"}
MODEL_LABELS = LLM / "model_labelled.json"
LLM_ANSWERS = LLM / "asked.json"
LLM_FAILURES = LLM / "failures.json"
RETRY = Path("data/retry")
DESCRIPTIONS = Path("descriptions.csv")
QUERIES = Path("label_queries.csv")
ALIASES = Path("applicant_aliases.csv")
EDITED_TEXTS = CODE / "edited_texts.json"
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
PREDICTIONS = Path("results/predictions.npz")
METRICS = Path("metrics.json")
EMBEDDERS = Path("models/embedders")
MODEL = Path("models/best")
REPORT = Path("report/index.html")
LANDSCAPE = Path("report/landscape.html")
SUMMARY = Path("report/summary.txt")
# Within a release's folder.
RELEASE_RECORD, RELEASED_MODEL = Path("release.json"), Path("model")

# Set by `patsynth run`, which prints the summary itself, also when no stage had to run.
RUN_PRINTS_SUMMARY = "PATSYNTH_RUN"


TEMPLATE = Path(__file__).parent / "template"


def corpus(generator: str) -> Path:
    return CORPORA / f"{generator}.jsonl"


def funnel(generator: str) -> Path:
    return FUNNELS / f"{generator}.json"
