"""Real patents reworded without an LLM. A new way is a module with `reword`, and its settings."""

from collections.abc import Sequence
from importlib import import_module

from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.memo import Memo
from patsynth_gen.settings import AugmenterSettings

PARTS = ("title", "abstract", "claim")


def augment(
    name: str, patents: Sequence[Document], settings: AugmenterSettings, memo: Memo
) -> list[SyntheticDocument]:
    """Each version names its source, so that it is held out whenever that is."""
    texts = list(dict.fromkeys(getattr(patent, part) for patent in patents for part in PARTS))
    reword = import_module(f"{__name__}.{name}").reword
    versions = dict(zip(texts, reword(texts, getattr(settings, name), memo), strict=True))
    return [
        SyntheticDocument(
            id=f"{name}-{patent.id}-{number}",
            title=title,
            abstract=abstract,
            claim=claim,
            labels=patent.labels,
            codes=patent.codes,
            generator=name,
            strategy=name,
            source_ids=(patent.id,),
        )
        for patent in patents
        for number, (title, abstract, claim) in enumerate(
            zip(*(versions[getattr(patent, part)] for part in PARTS), strict=True)
        )
    ]
