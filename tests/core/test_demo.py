import importlib.util

import pytest

from patsynth_core.errors import InputError
from patsynth_readers.demo.corpus import demo_corpus
from patsynth_readers.demo.download import demo_table, extract_table
from patsynth_readers.demo.labels import demo_taxonomy
from patsynth_readers.settings import DemoSettings


def test_the_demo_has_distinct_patents_and_an_example_of_every_label():
    taxonomy, sizes = demo_taxonomy(), DemoSettings()
    corpus = demo_corpus(sizes)
    parts = [*corpus.labelled, corpus.validation, corpus.test, corpus.unlabelled]
    assert (len(taxonomy), len(taxonomy.leaves)) == (72, 63)
    assert [len(part) for part in parts] == [size for _, size in sizes]
    assert len({each.abstract for part in parts for each in part}) == sum(map(len, parts))
    assert taxonomy.matrix(corpus.labelled[0]).any(axis=0).all()
    assert not any(each.labels or each.codes for each in corpus.unlabelled)
    assert importlib.util.find_spec("er_evaluation") is None


def test_other_sizes_keep_the_parts_apart_and_the_first_training_patents():
    usual = demo_corpus(DemoSettings())
    other = demo_corpus(DemoSettings(train=400, validation=600, test=10, unlabelled=50))
    parts = [*other.labelled, other.validation, other.test, other.unlabelled]
    assert len({each.id for part in parts for each in part}) == 1060
    assert [other.labelled[0][:74]] == usual.labelled


def test_a_wheel_with_another_hash_is_refused(tmp_path):
    (tmp_path / "other.whl").write_bytes(b"something else")
    with pytest.raises(InputError, match="SHA-256"):
        extract_table(tmp_path / "other.whl", tmp_path / "table.parquet")
    assert not (tmp_path / "table.parquet").exists()


def test_an_index_without_the_wheel_gives_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATSYNTH_CACHE", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(InputError, match=r"could not be downloaded.*--documents"):
        demo_table()
