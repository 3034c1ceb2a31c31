from collections import Counter
from pathlib import Path

import pytest

from patsynth_core.documents import Document
from patsynth_core.errors import SettingsError
from patsynth_core.memo import Memo
from patsynth_gen.augmenters import augment, back_translation
from patsynth_gen.augmenters.eda import read_synonyms, versions
from patsynth_gen.settings import AugmenterSettings, EdaSettings

pytestmark = pytest.mark.slow

PATENT = Document(
    id="7", title="The red car", abstract="The car has a door. It is fast.", labels=("a",)
)
WORDNET = Path(EdaSettings().wordnet)


def test_each_edit_changes_a_tenth_of_the_words():
    words = [f"word{number}" for number in range(200)]
    synonyms = {word: [word.upper()] for word in words[::2]}
    replaced, inserted, swapped, thinned = map(str.split, versions(" ".join(words), synonyms, 0.1))
    assert ([word.lower() for word in replaced], sum(map(str.isupper, replaced))) == (words, 20)
    assert ([word for word in inserted if word.islower()], len(inserted)) == (words, 220)
    assert Counter(swapped) == Counter(words)
    assert 20 < sum(one != other for one, other in zip(swapped, words, strict=True)) <= 40
    assert thinned == [word for word in words if word in thinned]
    assert len(thinned) == pytest.approx(180, abs=12)


@pytest.mark.skipif(not WORDNET.exists(), reason="WordNet is not installed")
def test_eda_with_wordnet_gives_four_versions_that_name_their_source(tmp_path):
    synonyms = read_synonyms(WORDNET)
    assert "automobile" in synonyms["car"]
    assert "it" not in synonyms
    rows = augment("eda", [PATENT], AugmenterSettings(), Memo(tmp_path / "memo"))
    assert len({row.text for row in rows}) == 4
    assert {(row.source_ids, row.labels, row.claim) for row in rows} == {(("7",), ("a",), "")}


def test_a_missing_wordnet_is_explained(tmp_path):
    with pytest.raises(SettingsError, match="wordnet-base"):
        read_synonyms(tmp_path)


def test_back_translation_goes_through_german_once(tmp_path, monkeypatch):
    small = {"model": "google/flan-t5-small", "language": "English", "pivot": "German", "beams": 2}
    settings = AugmenterSettings(
        back_translation=small | {"prompt": "Translate {source} to {target}:"}
    )
    translator, memo = (
        back_translation.Translator(settings.back_translation),
        Memo(tmp_path / "memo"),
    )
    assert "Haus" in translator.translate(["The house is small."], "English", "German")[0]
    monkeypatch.setattr(back_translation, "Translator", lambda settings: translator)
    (row,) = augment("back_translation", [PATENT], settings, memo)
    assert row.abstract.endswith("It is fast.")
    monkeypatch.setattr(
        back_translation, "Translator", lambda settings: pytest.fail("not remembered")
    )
    assert augment("back_translation", [PATENT], settings, memo) == [row]

    without_prompt = AugmenterSettings(back_translation=small | {"pivot": "deu_Latn"})
    monkeypatch.undo()
    with pytest.raises(SettingsError, match="no language code 'deu_Latn'"):
        augment("back_translation", [PATENT], without_prompt, memo)
