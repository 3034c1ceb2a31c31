from types import SimpleNamespace

import pytest

from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.demo.download import demo_table
from patsynth_readers.demo.labels import demo_taxonomy
from patsynth_readers.settings import DemoSettings
from projects import write_patents
from table_corpus import cut_corpus

GROUPS = ["A61B1", "A61B5", "A61B8", "A61B17", "A61F2", "A61F13", "A61M5", "A61M25", "A61N1"]


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """Real patents from the demo's table: a few to train on, and many to spare."""
    folder, full = tmp_path_factory.mktemp("real"), demo_taxonomy()
    taxonomy = Taxonomy(full[label] for label in full.with_ancestors(GROUPS))
    sizes = DemoSettings(train=220, validation=100, test=200, unlabelled=0)
    corpus = cut_corpus(demo_table(), taxonomy, sizes, seed=0)
    rows = [f'{label.id},"{label.name}",{label.parent or ""}' for label in taxonomy]
    (folder / "labels.csv").write_text("\n".join(["label,name,parent", *rows]))
    sets = {"documents": corpus.train[:20], "validation": corpus.validation, "test": corpus.test}
    files = {role: write_patents(folder / f"{role}.csv", each) for role, each in sets.items()}
    files["labels"] = folder / "labels.csv"
    return SimpleNamespace(**sets, spare=corpus.train[20:], files=files, taxonomy=taxonomy)


@pytest.fixture(scope="session")
def memo_root(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture
def shared_memo(memo_root, monkeypatch):
    """Projects share one memo, as queued experiments do, so each patent is embedded once."""
    monkeypatch.setenv("DVC_ROOT", str(memo_root))
