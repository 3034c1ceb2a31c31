"""A model as a folder of JSON and safetensors. Loading it runs no code from it."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed, Embedder, ModelVectors, copy_embedder
from patsynth_core.errors import InputError
from patsynth_core.files import replacing, write_json
from patsynth_core.languages import ENGLISH, language_of
from patsynth_core.memo import Memo
from patsynth_core.multilingual import knows_only_english
from patsynth_core.progress import note
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_train.classifiers import classifier_kind
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.model import Model
from patsynth_train.out_of_fold import OutOfFoldScores
from patsynth_train.outliers import OutlierDetector
from patsynth_train.reference import Reference
from patsynth_train.settings import ClassifierSettings, ScreeningSettings
from patsynth_train.thresholds import DecisionRule
from patsynth_train.topic import Topic

MODEL_FORMAT = 3
# An embedder from a folder travels with the model, under this name.
OWN_EMBEDDER = "./embedder"
OUTLIERS, OUT_OF_FOLD = "strangers.", "unseen.safetensors"
TOPIC_VALUES = ("contrast", "code_penalties", "language")


def save_model(
    folder: Path, model: Model, settings: ClassifierSettings, about: Mapping[str, object]
) -> None:
    """Write a model's folder. `about` records how it was made, and is not needed to load it."""
    embedder, topic = Path(settings.embedder), model.topic
    card = {
        "format": MODEL_FORMAT,
        "kind": settings.kind,
        "embedder": OWN_EMBEDDER if embedder.is_dir() else settings.embedder,
        "about": about,
        "labels": [asdict(label) for label in model.taxonomy],
        **{
            name: dict(zip(model.labels, values.tolist(), strict=True))
            for name, values in asdict(model.decision).items()
            if values is not None
        },
        "off_topic_cut": topic.cut,
        "off_topic": {name: getattr(topic, name) for name in TOPIC_VALUES},
        "screening": model.screening.model_dump(),
        "reference": model.reference and asdict(model.reference),
    }
    arrays: dict[str, Any] = {"known": topic.known, "fields": topic.fields}
    arrays |= {} if topic.refused is None else {"refused": topic.refused}
    if topic.outliers:
        arrays |= {OUTLIERS + name: np.array(x) for name, x in vars(topic.outliers).items()}
    patents = [
        {"id": each.id, "title": each.title, "labels": each.labels} for each in model.patents
    ]
    with replacing(folder) as draft:
        write_json(draft / "model.json", card)
        write_json(draft / "evidence.json", patents)
        save_file(arrays, draft / "evidence.safetensors")
        if model.out_of_fold:
            save_file(asdict(model.out_of_fold), draft / OUT_OF_FOLD)
        model.classifier.save(draft)
        if embedder.is_dir():
            copy_embedder(embedder, draft / OWN_EMBEDDER)


def copy_without_text(folder: Path, target: Path, taxonomy: Taxonomy) -> None:
    """Copy a model without its patents' titles, and with the queries of `taxonomy`."""
    patents = load_json(folder / "evidence.json")
    blank = [{"id": row["id"], "title": "", "labels": row["labels"]} for row in patents]
    write_json(target / "evidence.json", blank)
    private = ("evidence.json", OUT_OF_FOLD)
    for path in folder.iterdir():
        if path.suffix in (".json", ".safetensors") and path.name not in private:
            shutil.copyfile(path, target / path.name)
    labels = [asdict(label) for label in taxonomy]
    write_json(target / "model.json", load_json(folder / "model.json") | {"labels": labels})
    if (folder / OWN_EMBEDDER).is_dir():
        copy_embedder(folder / OWN_EMBEDDER, target / OWN_EMBEDDER)


def load_model(folder: Path, memo: Memo | None = None) -> Model:
    if not (folder / "model.json").is_file():
        raise InputError(
            f"There is no model in {folder}. Run `patsynth run` in the project first, or name "
            "the model's folder with --model."
        )
    try:
        return _load(folder, memo)
    except (OSError, ValueError, LookupError, TypeError, SafetensorError) as error:
        raise InputError(
            f"The model in {folder} is damaged ({type(error).__name__}: {error}). Copy it again, "
            "or restore it with `dvc checkout`."
        ) from error


def _load(folder: Path, memo: Memo | None) -> Model:
    card = load_json(folder / "model.json")
    if card["format"] > MODEL_FORMAT:
        raise InputError(f"The model in {folder} was saved by a newer patsynth: upgrade patsynth.")
    taxonomy = Taxonomy(Label(**row) for row in card["labels"])
    if tuple(card["thresholds"]) != taxonomy.ids:
        raise ValueError("its labels are not in the order that it was trained with")
    embedder = card["embedder"]
    if embedder == OWN_EMBEDDER:
        embedder = str((folder / OWN_EMBEDDER).resolve(strict=True))
    topic = _load_topic(load_file(folder / "evidence.safetensors"), card)
    patents = [
        Document(id=row["id"], title=row["title"], labels=tuple(row["labels"]))
        for row in load_json(folder / "evidence.json")
    ]
    names = [each.name for each in fields(DecisionRule)]
    decision = DecisionRule(
        **{name: np.array(list(card[name].values())) for name in names if name in card}
    )
    embed: Embed = Embedder(embedder, memo, quiet=True)
    # Formats 1 and 2 name no language, and an English embedder took every text for English.
    is_english = card["format"] < 3 and knows_only_english(embedder)
    if is_english and _was_misread(patents):
        note(
            f"Warning: the model in {folder} read its patents as English, which most are not. "
            "`patsynth run` trains a far better one."
        )
        embed, is_english = ModelVectors(embedder, memo, quiet=True), False
    classifier = classifier_kind(card["kind"]).load(folder, taxonomy, embed)
    if is_english:
        topic = replace(topic, language=ENGLISH)
        if isinstance(classifier, KernelRidge):
            classifier = replace(classifier, languages=[ENGLISH])
    screening = ScreeningSettings(**card.get("screening", {}))
    reference = Reference(**card["reference"]) if card.get("reference") else None
    model = Model(taxonomy, classifier, decision, topic, patents, embed, screening, reference)
    if (folder / OUT_OF_FOLD).exists():
        model.out_of_fold = OutOfFoldScores(**load_file(folder / OUT_OF_FOLD))
    return model


def _load_topic(arrays: dict[str, Any], card: Mapping[str, Any]) -> Topic:
    names = [name for name in arrays if name.startswith(OUTLIERS)]
    own = {name.removeprefix(OUTLIERS): arrays.pop(name)[()] for name in names}
    values = card.get("off_topic", {"contrast": 0.0}) | {"cut": card["off_topic_cut"]}
    return Topic(**arrays, **values, outliers=OutlierDetector(**own) if own else None)


def _was_misread(patents: Sequence[Document]) -> bool:
    """Whether most titles are in other languages, which the English embedder was given then."""
    return 2 * sum(language_of(patent.title) != ENGLISH for patent in patents) > len(patents)
