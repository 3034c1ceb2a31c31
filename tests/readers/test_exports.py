"""Samples of real services' exports. They may not be redistributed, so they lie outside."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from patsynth_readers import read_file
from patsynth_readers.settings import ReadSettings

EXPORTS = Path(__file__).parents[3] / "shared" / "exports"
EXPECTED = EXPORTS / "expected.json"
CASES = json.loads(EXPECTED.read_text(encoding="utf-8")) if EXPECTED.exists() else {}


@pytest.mark.parametrize("name", CASES)
def test_export_reads_as_expected(name):
    documents = read_file(str(EXPORTS / name), ReadSettings()).documents
    first = documents[0]
    if name == "lens.jsonl":  # it has no family ids, but its first two records list each other
        assert first.family == documents[1].family != documents[2].family
        first = replace(first, family=None)
    assert len(documents) == CASES[name]["records"]
    assert {
        "id": first.id,
        "title_starts": first.title[:30],
        "has_abstract": bool(first.abstract),
        "has_claim": bool(first.claim),
        "codes": list(first.codes),
        "labels": list(first.labels),
        "family": first.family,
    } == {"codes": [], "labels": []} | CASES[name]["first"]
