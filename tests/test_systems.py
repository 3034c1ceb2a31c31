"""What Windows and macOS do differently, imitated so that it shows on Linux too."""

import io
import locale
import os
import sys
from pathlib import Path

import psutil
import pytest

import toy
from patsynth.decisions.label_texts import edited_texts, save_texts
from patsynth.project import Project, sheets
from patsynth.project.yaml_files import load_yaml, save_yaml
from patsynth.results.applicant_aliases import AliasSheet
from patsynth.review.server import _forwarding_file
from patsynth_core import files, runtimes
from patsynth_core.console import shell_words
from patsynth_core.embeddings import Embedder
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_gen.describing import LabelText
from projects import command, init, patsynth, set_params
from sheets import sheet, write_table


@pytest.fixture
def project(tmp_path):
    folder = init(tmp_path / "p", documents=sheet(tmp_path / "a.csv", {1: "Pump", 2: "Valve"}))
    set_params(folder, {"llm.uses": ["describe"], "llm.generator": "server"})
    return Project(folder)


@pytest.fixture
def held(monkeypatch):
    """The names of files that are open in Excel. They can be read, but not written or replaced."""
    names, replace, open_ = set(), Path.replace, Path.open

    def refuse(path):
        if Path(path).name in names:
            raise PermissionError(13, "Access is denied")

    def opened(path, mode="r", *more, **options):
        if mode not in ("r", "rb"):
            refuse(path)
        return open_(path, mode, *more, **options)

    monkeypatch.setattr(Path, "replace", lambda path, to: refuse(to) or replace(path, to))
    monkeypatch.setattr(Path, "open", opened)
    monkeypatch.setattr(files, "SECONDS_BEFORE_TRIES", (0, 0))
    return names


def describe(project, text):
    save_texts(project, "describe", [LabelText(label="Pump", text=text)], toy.TAXONOMY)


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    write_table(tmp_path / "a.csv", [["title", "abstract", "labels"], ["Pump", "Pumps", "泵 ≥ 2"]])
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "泵 ≥ 2" in command(tmp_path, "patsynth", "read", "a.csv", env=windows).stdout


def test_settings_are_written_in_utf8_whatever_the_code_page(tmp_path, monkeypatch):
    monkeypatch.setattr(io, "text_encoding", lambda encoding, *_: encoding or "cp1252")
    save_yaml(tmp_path / "params.yaml", {"sheet": "Übersicht 专利"})
    assert load_yaml(tmp_path / "params.yaml") == {"sheet": "Übersicht 专利"}


def test_advice_is_quoted_for_the_systems_shell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell_words(r"C:\My patents\a.csv", r"..\b.csv") == r'"C:\My patents\a.csv" ..\b.csv'


def test_an_open_workbook_is_named_before_the_model_is_looked_for(tmp_path, held):
    (tmp_path / "sorted.xlsx").touch()
    held.add("sorted.xlsx")
    said = patsynth(tmp_path, "predict", "a.csv", "--out", "sorted.xlsx", check=False).stderr
    assert said.startswith("Error: sorted.xlsx is open in another program")


def test_a_file_that_is_held_for_a_moment_is_replaced_and_any_other_is_named(
    tmp_path, held, monkeypatch
):
    held.add("a.json")
    with pytest.raises(PermissionError, match=r"[/\\]a\.json is open in another program"):
        files.write_text(tmp_path / "a.json", "new")
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(files, "SECONDS_BEFORE_TRIES", (0, 1))
    monkeypatch.setattr(files.time, "sleep", lambda seconds: seconds and held.clear())
    files.write_text(tmp_path / "a.json", "new")
    assert (tmp_path / "a.json").read_text() == "new"


def test_descriptions_are_rewritten_only_if_they_changed_and_never_stop_a_run(
    project, held, capsys
):
    describe(project, "Moves a fluid.")
    held.add("descriptions.csv")
    describe(project, "Moves a fluid.")
    assert not capsys.readouterr().err
    describe(project, "Moves a gas.")
    assert "descriptions.csv is open in another program" in capsys.readouterr().err
    assert edited_texts(project) == {"describe": {}}
    held.clear()
    describe(project, "Moves a gas.")
    assert "Moves a gas." in (project / "descriptions.csv").read_text()


def test_sheets_to_edit_have_the_separator_of_a_german_excel(project, monkeypatch):
    monkeypatch.setattr(locale, "localeconv", lambda: {"decimal_point": ","})
    monkeypatch.setattr(sheets, "list_separator", sheets.list_separator.__wrapped__)
    describe(project, "Moves oil, water; or air.")
    AliasSheet(project).join([("Acme, Inc.",)])
    for name, header in (("descriptions", "label;name;"), ("applicant_aliases", "spelling;appl")):
        assert (project / f"{name}.csv").read_text(encoding="utf-8-sig").startswith(header)
    assert edited_texts(project) == {"describe": {}}
    assert AliasSheet(project).join([("ACME, INC.",)]) == {"ACME, INC.": "Acme, Inc."}


def test_the_browser_gets_a_file_that_is_not_held_open(project):
    with _forwarding_file(project, "http://127.0.0.1:9/") as path:
        assert "127.0.0.1:9" in path.read_text()
        assert path.resolve() not in {Path(each.path) for each in psutil.Process().open_files()}
    assert not path.exists()


def test_gits_line_ends_leave_a_remote_in_the_project_alone(project, tmp_path):
    name = "registry/files/md5/ab/cdef"
    files.write_text(project / name, "one\ntwo\n")
    command(project.folder, "git", "add", "registry")
    command(project.folder, "git", "commit", "--message=Add a release")
    command(tmp_path, "git", "clone", "--config=core.autocrlf=true", project.folder, "clone")
    assert b"\r\n" in (tmp_path / "clone/dvc.yaml").read_bytes()
    assert (tmp_path / "clone" / name).read_bytes() == b"one\ntwo\n"


def test_the_default_embedder_stays_on_the_processor_beside_a_gpu(monkeypatch):
    asked = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    monkeypatch.setattr(runtimes, "_on_pytorch", lambda *_: pytest.fail("It went to PyTorch."))
    monkeypatch.setattr(
        runtimes, "_on_onnx", lambda *given: asked.append(given) or (lambda x: [[1]] * len(x))
    )
    Embedder(DEFAULT_EMBEDDER, quiet=True)([f"A pump of size {n}" for n in range(300)])
    assert set(asked) == {(DEFAULT_EMBEDDER, False)}


@pytest.mark.slow
def test_a_command_that_loaded_pytorch_ends_quietly(tmp_path):
    pytest.importorskip("triton")
    probe = "import torch, triton; from patsynth.cli import start; start()"
    assert command(tmp_path, sys.executable, "-c", probe, "--help").stderr == ""


@pytest.mark.slow
def test_a_run_keeps_the_consoles_handles_and_short_paths(toy_project, monkeypatch):
    project = toy_project()
    with monkeypatch.context() as patch:
        patch.setattr(os, "dup2", lambda *_: pytest.fail("A handle was replaced."))
        assert "Expect a micro F1" in patsynth(project, "run").stdout
    assert max(len(str(each.relative_to(project))) for each in project.rglob("*")) < 100
