"""The licence and the origin that a released corpus states, for the project that takes it in."""

from contextlib import suppress
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

NO_LICENCE = "unknown"


def stated_terms(source: Path) -> dict[str, str]:
    """Return `licence` and `origin`, as far as a release or one of its corpus files gives them."""
    stated = {}
    with suppress(OSError, ValueError, LookupError, TypeError, YAMLError):
        stated = _in_parquet(source) if source.suffix == ".parquet" else {}
        if "origin" not in stated and (source.is_dir() or source.stem == "corpus"):
            stated = _on_card(source if source.is_dir() else source.parent)
    terms = {"licence": stated.get("license"), "origin": stated.get("origin")}
    return {name: str(each) for name, each in terms.items() if each and each != NO_LICENCE}


def _in_parquet(path: Path) -> dict[str, str]:
    from pyarrow.parquet import read_schema

    return {key.decode(): x.decode() for key, x in (read_schema(path).metadata or {}).items()}


def _on_card(folder: Path) -> dict[str, str]:
    inner = folder / "corpus/README.md"
    text = (inner if inner.exists() else folder / "README.md").read_text(encoding="utf-8")
    card = YAML(typ="safe").load(text.split("---\n")[1])
    return {"origin": card["pretty_name"], **card} if "patsynth" in card["tags"] else {}
