import shutil
from dataclasses import replace

import pytest

import toy
from patsynth_core.code import code_digest
from patsynth_experiment.sources import DUPLICATES, WRITTEN
from patsynth_train.settings import EncoderSettings


def key(trainer, *sources, seed=0):
    return trainer.key(trainer.rows.blocks([(each, trainer.added) for each in sources], seed), seed)


@pytest.mark.parametrize(
    "change",
    [{"penalties": 7}, {"gamma": 9}, {"neighbours": 3}, {"label_names": False}],
    ids=str,
)
def test_a_setting_that_changes_a_result_changes_its_key(trainer, change):
    keys = [key(trainer(toy.holdout(), **each)) for each in ({}, {}, change)]
    assert keys[0] == keys[1] != keys[2]


def test_the_seed_is_in_the_key_only_where_it_changes_the_rows_or_the_fit(trainer):
    subject = trainer(toy.holdout(), toy.patents(5, seed=3, prefix="s"))
    assert key(subject, WRITTEN) == key(subject, WRITTEN, seed=1) != key(subject)
    assert key(subject, DUPLICATES) != key(subject, DUPLICATES, seed=1)
    neural = trainer(toy.holdout(), settings=EncoderSettings())
    assert key(neural) != key(neural, seed=1)


def test_a_device_a_memory_setting_or_an_unread_field_discards_no_fine_tuning(trainer):
    def key_of(settings=None, pool=(), **fields):
        split = toy.holdout()
        split = replace(split, documents=[replace(each, **fields) for each in split.documents])
        return key(trainer(split, pool=pool, settings=EncoderSettings(**settings or {})))

    assert key_of() == key_of({"device": "cpu", "tokens_at_once": 64})
    assert key_of() == key_of(pool=toy.patents(3, prefix="u"), year=1999, applicants=("A",))
    assert key_of() not in (key_of({"epochs": 9}), key_of(claim="A seat."), key_of(labels=("ear",)))


def test_a_fix_to_a_reader_or_another_classifier_discards_no_fine_tuning(
    trainer, tmp_path, monkeypatch
):
    import patsynth_readers
    import patsynth_train

    for package in (patsynth_readers, patsynth_train):
        copy = shutil.copytree(package.__path__[0], tmp_path / package.__name__)
        monkeypatch.setattr(package.__spec__, "origin", str(copy / "__init__.py"))

    def key_after_editing(name):
        (tmp_path / name).write_text("# A fix.")
        return key(trainer(toy.holdout(), settings=EncoderSettings()))

    before, readers = key_after_editing("notes"), code_digest("patsynth_readers")
    assert key_after_editing("patsynth_readers/formats/delimited.py") == before
    assert code_digest("patsynth_readers") != readers
    assert key_after_editing("patsynth_train/classifiers/kernel_ridge/solver.py") == before
    assert key_after_editing("patsynth_train/losses.py") != before
