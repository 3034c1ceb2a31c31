"""The README.md cards, in Hugging Face's format."""

import importlib.metadata
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from ruamel.yaml import YAML

from patsynth.project import paths
from patsynth.project.corpus_origin import NO_LICENCE
from patsynth.release import layout
from patsynth.release.cards.generators import describe_generator
from patsynth.release.contents import STUDIES_ON_CARDS, Contents
from patsynth.release.screening import REASONS
from patsynth_core.rounds import TEST
from patsynth_core.storage import load_json
from patsynth_experiment.arms import title, verdict_line
from patsynth_train.distilling import centres
from patsynth_train.saving import OWN_EMBEDDER


class Markdown(str):
    """Text that is markup already."""


def escaped(value: object) -> str:
    """Every value in a template passes through here, so that a user's text stays text."""
    if isinstance(value, Markdown):
        return value
    return re.sub(
        r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(str(value).split())
    )


def fenced(text: str, language: str) -> Markdown:
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return Markdown(f"{fence}{language}\n{text.rstrip()}\n{fence}")


def as_yaml(value: object, *, compact: bool = True) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style = None if compact else False
    yaml.dump(value, text)
    return text.getvalue()


def _uses(metrics: Mapping[str, Any]) -> list[tuple[str, object]]:
    """The title and figures of each use, and of each corpus if there are several."""
    corpora = metrics["corpora"] if len(metrics["corpora"]) > 1 else {}
    uses = [(title(name), each) for name, each in metrics["uses"].items()]
    return uses + [(f"The corpus {name}", each) for name, each in corpora.items()]


class Cards:
    def __init__(self, contents: Contents, version: str, scores: dict[str, float] | None) -> None:
        """`scores` are those of the released model."""
        self._contents, self._version, self._scores = contents, version, scores
        self._model = load_json(contents.project / paths.MODEL / "model.json")
        self._generators = [describe_generator(name, contents) for name in contents.corpora]
        split = contents.prepared.split
        self._templates = Environment(
            loader=FileSystemLoader(Path(__file__).parent),
            undefined=StrictUndefined,
            finalize=escaped,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._templates.filters |= {"fenced": fenced, "yaml": as_yaml, "number": "{:,}".format}
        self._templates.filters["figure"] = lambda score: "-" if score is None else f"{score:.3f}"
        self._values = {
            "contents": contents,
            "version": version,
            "options": contents.options,
            "scores": scores,
            "per_centre": centres.FAMILIES_PER_CENTRE,
            "per_word": centres.FAMILIES_PER_WORD,
            "patsynth": importlib.metadata.version("patsynth"),
            "metrics": contents.metrics,
            "model": self._model,
            "classifier": contents.project.params.classifiers[self._model["about"]["classifier"]],
            "own_embedder": self._model["embedder"] == OWN_EMBEDDER,
            "title": title,
            "uses": _uses(contents.metrics),
            "verdicts": verdict_line(contents.metrics["verdict"], contents.verdict_by_use),
            "tested": sum(each.is_fair for each in split.tested) * split.is_measured,
            "cross_validated": TEST not in split.part_of.values(),
            "refitted": not set(split.tested) <= set(split.supplied),
            "demo": contents.project.params.data.is_demo,
            "generators": self._generators,
            "studies": STUDIES_ON_CARDS,
            "reasons": REASONS,
        }

    def render(self, part: str, files: Mapping[str, str]) -> str:
        """`part` is corpus, model or release, and `files` has the hashes of what lies in it."""
        template, licence = self._templates.get_template(f"{part}.md.j2"), self._licence(part)
        body = template.render(self._values, files=files, licence=licence)
        if part == layout.MODEL.name:
            metadata = self._model_metadata()
        else:
            metadata = self._dataset_metadata(files, whole=part != layout.CORPUS.name)
        return f"---\n{as_yaml(self.terms(part) | metadata, compact=False)}---\n\n{body}"

    def terms(self, part: str) -> dict[str, object]:
        """A part's licence and, for the corpus, its origin. `init --synthetic` reads them."""
        terms: dict[str, object] = {"license": self._licence(part) or NO_LICENCE}
        if part == layout.CORPUS.name:
            said = (f"{x.origin} Licence: {x.licence or 'not known'}." for x in self._generators)
            terms["origin"] = f"From the release {self._version}. {' '.join(said)}"
        return terms

    def _licence(self, part: str) -> str | None:
        """The publisher's. Without one, a corpus that was only passed on keeps its own."""
        options = self._contents.options
        own = {None if each.model else each.licence for each in self._generators}
        is_corpus = part == layout.CORPUS.name or options.corpus_only
        return options.licence or (own.pop() if is_corpus and len(own) == 1 else None)

    def _dataset_metadata(self, files: Mapping[str, str], *, whole: bool) -> dict[str, object]:
        if not self._contents.rows:
            return {"tags": ["patents", "patsynth"]}
        path = layout.PARQUET.as_posix() if whole else layout.PARQUET.name
        config = {
            "config_name": "default",
            # `datasets` caches a folder by its name and by this entry, not by its rows.
            "description": f"SHA-256 {files[path]}",
            "data_files": [{"split": "train", "path": path}],
        }
        return {
            "pretty_name": f"Synthetic patents {self._version}",
            "tags": ["synthetic", "patents", "patsynth"],
            "language_creators": ["machine-generated"],
            "task_categories": ["text-classification"],
            "task_ids": ["multi-label-classification"],
            "configs": [config],
        }

    def _model_metadata(self) -> dict[str, object]:
        scores = self._scores or {}
        result = {
            "task": {"type": "text-classification"},
            "dataset": {"name": "Real test patents", "type": "private"},
            "metrics": [{"type": name, "value": round(scores[name], 4)} for name in scores],
        }
        index = [{"name": f"Patent classifier {self._version}", "results": [result]}]
        return {
            "library_name": "patsynth",
            "pipeline_tag": "text-classification",
            "tags": ["patents", "multi-label", "patsynth"],
            **({"model-index": index} if scores else {}),
        }
