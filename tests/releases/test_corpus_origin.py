import shutil
from pathlib import Path

import pytest

from patsynth.project.corpus_origin import stated_terms

STORED = Path(__file__).parents[1] / "stored/format_2/release"


@pytest.mark.parametrize("part", [".", "corpus", "corpus/corpus.jsonl", "corpus/corpus.parquet"])
def test_a_release_that_states_no_origin_is_named_by_its_card(tmp_path, part):
    card = shutil.copytree(STORED, tmp_path / "pulled") / "corpus/README.md"
    card.write_text("---\nlicense: mit\npretty_name: Mine v2\ntags: [patsynth]\n---\n")
    assert stated_terms(tmp_path / "pulled" / part) == {"licence": "mit", "origin": "Mine v2"}


@pytest.mark.parametrize("text", ["Notes.", "---\nlicense: mit\n---\n", "---\n[\n---\n", "---\n"])
def test_another_readme_beside_a_corpus_says_nothing_about_it(tmp_path, text):
    (tmp_path / "README.md").write_text(text)
    assert stated_terms(tmp_path / "corpus.csv") == {}
