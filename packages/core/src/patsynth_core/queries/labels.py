"""The queries of a taxonomy's labels: what they find, and what of them may be published."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from patsynth_core.arrays import Bools
from patsynth_core.documents import Document
from patsynth_core.queries.index import TextIndex
from patsynth_core.queries.syntax import Query, Term, parse_label_query
from patsynth_core.taxonomy import Taxonomy


def label_hits(taxonomy: Taxonomy, documents: Sequence[Document]) -> Bools:
    """By patent and label, whether it matches the label's query or that of a label below."""
    index, hits = TextIndex(documents), np.zeros((len(documents), len(taxonomy)), dtype=bool)
    for column, label in enumerate(taxonomy):
        if label.query:
            hits[:, column] = index.find(parse_label_query(label.query))
    return taxonomy.imply_parents(hits)


def with_terms_only(taxonomy: Taxonomy, is_kept: Callable[[Term], bool]) -> Taxonomy:
    """Rewrite each query as if its other terms matched no patent."""

    def rewritten(query: str) -> str:
        left = query and _pruned(parse_label_query(query), is_kept)
        return left if isinstance(left, str) else ""

    return Taxonomy(replace(label, query=rewritten(label.query)) for label in taxonomy)


def _pruned(query: Query, is_kept: Callable[[Term], bool]) -> str | bool:
    """The text of what is left, or True if that matches every patent, and False if none."""
    if isinstance(query, Term):
        field = f"{query.field}:" if query.field else ""
        is_plain = query.text.rstrip("*").isalpha() and len(query.text) > len("NOT")
        return is_kept(query) and field + (query.text if is_plain else f'"{query.text}"')
    parts = [_pruned(part, is_kept) for part in query.parts]
    texts = [
        text if isinstance(part, Term) else f"({text})"
        for part, text in zip(query.parts, parts, strict=True)
        if isinstance(text, str)
    ]
    if query.operator == "NOT":
        return f"NOT {texts[0]}" if texts else not parts[0]
    if (deciding := query.operator == "OR") in parts:
        return deciding
    operator = f"NEAR/{query.distance}" if query.operator == "NEAR" else query.operator
    return f" {operator} ".join(texts) or not deciding
