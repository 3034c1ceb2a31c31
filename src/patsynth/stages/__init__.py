"""The stages of dvc.yaml. Each is a module whose `run` takes the project and its arguments."""

STAGES = (
    "code",
    "read",
    "split",
    "llm",
    "generate",
    "embedder",
    "train",
    "model",
    "study",
    "verdict",
    "pap2pat_build",
    "pap2pat",
)
# How many new objects make Python look for cycles. Its own number suits few imports.
COLLECT_AFTER = 100_000
