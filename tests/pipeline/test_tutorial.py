import os
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from huggingface_hub import DatasetCard
from pptx import Presentation

from browser import reviewing
from patsynth import api
from projects import command, read_json, set_params, write_patents

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    return list(map(shlex.split, "".join(blocks).splitlines()))


def follow(commands, folder, before=lambda folder, words: None):
    """Returns the folder that the commands end in, and the last one's result."""
    for words in commands:
        before(folder, words)
        if words[0] == "cd":
            folder /= words[1]
        elif words[1] == "review":
            with reviewing(folder) as (_, url):
                assert url.startswith("http://127.0.0.1:")
        else:
            last = command(folder, *words)
    return folder, last


def fill_in(path, labels_of):
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.rows
    column = [cell.value for cell in header].index("labels")
    for row in rows:
        row[column].value = "; ".join(labels_of[row[0].value])
    book.save(path)


def save(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


@pytest.fixture(params=["wheel", "git URL", "elsewhere"])
def installed(request, tmp_path, monkeypatch):
    """A light install at the newest versions that it allows. Nothing else is on PATH, not even git.

    PATSYNTH_UNDER_TEST may name the folder of one that was installed elsewhere: see .ci/wine.
    """
    programs, tools = tmp_path / "bin", tmp_path / "tools"
    monkeypatch.delenv("PYTHONPATH", raising=False)
    if request.param == "elsewhere":
        programs = os.environ.get("PATSYNTH_UNDER_TEST") or pytest.skip("No other install is named")
    else:
        source = f"git+{ROOT.as_uri()}"
        if request.param == "wheel":
            command(ROOT, "uv", "build", "--wheel", "--out-dir", tmp_path)
            [source] = tmp_path.glob("*.whl")
        places = os.environ | {"UV_TOOL_DIR": str(tools), "UV_TOOL_BIN_DIR": str(programs)}
        command(tmp_path, "uv", "tool", "install", "--python", sys.executable, source, env=places)
        assert not list(tools.rglob("site-packages/torch"))
        assert sum(each.lstat().st_size for each in tools.rglob("*")) < 10**9
    monkeypatch.setenv("PATH", str(programs))


def test_the_analysts_tutorial(tmp_path, real, installed):
    header, rows = ["Id", "Title", "Abstract"], [[x.id, x.title, x.abstract] for x in real.spare]
    save(tmp_path / "export.xlsx", [header, *rows[20:]])
    save(tmp_path / "next.xlsx", [header, *rows])
    named = {each.id: [real.taxonomy[label].name for label in each.labels] for each in real.spare}

    def before(folder, words):
        if words[1] == "init":  # The analyst edits the proposed topics into the true labels.
            assert openpyxl.load_workbook(folder / "labels.xlsx").active.max_row > 5
            labels = ([each.id, each.name, each.parent] for each in real.taxonomy)
            save(folder / "labels.xlsx", [["Label", "Name", "Parent"], *labels])
        elif words[1] == "add" and "--unlabelled" not in words:
            fill_in(folder / words[2], named)

    folder, _ = follow(commands_in("tutorial.md"), tmp_path, before)
    assert openpyxl.load_workbook(folder / "sorted.xlsx").active.max_row == len(rows) - 20 + 1
    assert len(read_json(folder / "models/best/evidence.json")) == len(rows) - 20
    assert read_json(folder / "metrics.json")["best"]["micro_f1"] > 0.6
    assert "On a fair sample of" in (folder / "landscape.html").read_text(encoding="utf-8")
    assert len(Presentation(folder / "slides_next.pptx").slides) > 3
    header, *later = openpyxl.load_workbook(folder / "sorted_next.xlsx").active.values
    new = [row[0] for row in later if row[header.index("change")] == "new"]
    assert new == [row[0] for row in rows[:20]]


def test_screening(tmp_path, real):
    rows = ([x.title, x.abstract, "yes" if "A61B" in x.labels else "no"] for x in real.validation)
    save(tmp_path / "answered.xlsx", [["Title", "Abstract", "Relevant"], *rows])
    write_patents(tmp_path / "export.csv", [replace(each, labels=()) for each in real.test])
    *screening, simulating = commands_in("screening.md")
    folder, _ = follow(screening, tmp_path)
    predicted = api.load_model(folder / "models/best").predict(real.test)
    found = [
        bool(y.labels) for x, y in zip(real.test, predicted, strict=True) if "A61B" in x.labels
    ]
    assert sum(found) > 0.88 * len(found)
    assert len(command(tmp_path, *simulating).stdout.splitlines()) == len(real.validation)


def test_the_researchers_tutorial(tmp_path):
    command(tmp_path, "git", "clone", "--no-tags", ROOT, "clone")

    def before(folder, words):
        if words == ["patsynth", "run"]:
            sizes = {"train": 74, "validation": 60, "test": 60, "unlabelled": 0}
            set_params(folder, {"data.demo": sizes})

    # test_clone.py runs the demo and the sweep.
    commands = commands_in("research.md")
    start = [words[1] for words in commands].index("pull")
    follow(commands[start:], tmp_path / "clone", before)
    assert (tmp_path / "mine/model/model.json").exists()
    card = DatasetCard.load(tmp_path / "mine/corpus/README.md")
    assert "Written by one large general-purpose LLM" in card.data.origin
    assert "- Licence: apache-2.0" in card.text
