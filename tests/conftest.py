import os
import sysconfig

import pytest
from hypothesis import settings

import toy
from patsynth_core.embeddings import Embedder
from patsynth_core.memo import Memo
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_experiment.trainer import Trainer
from patsynth_train.settings import KernelRidgeSettings
from projects import init, write_patents
from sheets import write_table


def pytest_configure():
    """The workers that start after this share the cores, so each gets one thread."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def commands_on_path():
    """dvc.yaml calls the bare `patsynth`, also when pytest was started by its full path."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATSYNTH_STATE", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def embed(tmp_path_factory):
    return Embedder(DEFAULT_EMBEDDER, Memo(tmp_path_factory.mktemp("memo") / "memo.sqlite"))


@pytest.fixture(scope="session")
def trainer(embed):
    def trainer(split, corpus=(), pool=(), taxonomy=toy.TAXONOMY, settings=None, **changes):
        return Trainer(
            settings=settings or KernelRidgeSettings(**changes),
            metric="micro_f1",
            taxonomy=taxonomy,
            split=split,
            real=split.trainable,
            pool=pool,
            added=corpus,
            embed=embed,
        )

    return trainer


@pytest.fixture(scope="session")
def toy_memo(tmp_path_factory):
    return tmp_path_factory.mktemp("toy")


@pytest.fixture(scope="module")
def one_memo(toy_memo):
    """All projects of a module share the toy patents' embeddings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DVC_ROOT", str(toy_memo))
        yield


@pytest.fixture
def toy_project(tmp_path, toy_memo, monkeypatch):
    """Makes a project from sets of toy patents. A set given as None is left out."""
    monkeypatch.setenv("DVC_ROOT", str(toy_memo))
    labels = tmp_path / "labels.csv"
    rows = [f"{label.id},{label.name},{label.parent or ''}" for label in toy.TAXONOMY]
    labels.write_text("\n".join(["label,name,parent", *rows]))

    def make(*options, name="project", **sets):
        usual = {
            "documents": toy.patents(9),
            "validation": toy.patents(24, seed=1, prefix="v"),
            "test": toy.patents(30, seed=2, prefix="t"),
        }
        files = {
            role: write_patents(tmp_path / f"{role}.csv", documents)
            for role, documents in (usual | sets).items()
            if documents
        }
        return init(tmp_path / name, *options, labels=labels, **files)

    return make


@pytest.fixture(scope="module")
def browser():
    from browser import chromium

    with chromium() as running:
        yield running


@pytest.fixture
def export(tmp_path):
    """36 patents in 30 families. One applicant has two spellings, and one is named in markup."""
    # Readers take real tags out of a text, so this is what is left of an attack.
    markup = "&lt;b onclick=x&gt;bold"
    names = ["PANASONIC CORP", "Panasonic Corp.", markup]
    rows = [["Publication number", "Title", "Abstract", "Family ID", "Year", "Applicant"]]
    for n, each in enumerate(toy.patents(36, seed=4)):
        facts = [500 + n % 30, 2015 + n % 5, names[n % 3]]
        rows.append([f"US{9000000 + n}B2", f"{each.title} {markup}", each.abstract, *facts])
    return write_table(tmp_path / "export.csv", rows)
