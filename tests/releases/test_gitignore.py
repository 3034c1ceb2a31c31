import shutil
from pathlib import Path

import pytest

from projects import command, init, patsynth

STORED = Path(__file__).parents[1] / "stored/format_1/project"
PRIVATE = """
    export.json EXPORT.CSV exports/week1.csv exports/US1.md exports/all.txt
    private.tar.gz sorted.xlsx
    .release.123.tmp/README.md .release.123.tmp/model/model.json .dvc/config.local .env look.ipynb
    .dvc/cache/files/md5/ab/cdef data/input/a.py data/new/b.jsonl labels/log.jsonl my-draft.md
    pulled/model/README.md venv/lib/site-packages/a.py a.kind-of-next-year release/README.md
"""
OWN = """
    notes.md notes.txt notes/week1.txt plot.py scripts/fetch.sh prompts/patent.j2 dvc.lock
    metrics.json
"""


def staged(project):
    command(project, "git", "add", "--all")
    command(project, "git", "commit", "--allow-empty", "--message=Before")
    for name in f"{PRIVATE} {OWN}".split():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("Text.")
    command(project, "git", "add", "--all")
    return set(command(project, "git", "diff", "--cached", "--name-only").stdout.split())


@pytest.fixture
def project(tmp_path):
    return init(tmp_path / "project", "--preset", "instant")


def test_git_takes_settings_records_scripts_and_notes_and_nothing_else(project):
    first = command(project, "git", "ls-files").stdout.split()
    assert {".dvc/config", ".dvc/.gitignore", ".gitignore", "dvc.yaml", "params.yaml"} <= set(first)
    assert staged(project) == set(OWN.split())


def test_after_an_upgrade_too_and_the_users_own_lines_still_win(project):
    shutil.copyfile(STORED / "params.yaml", project / "params.yaml")
    (project / ".gitignore").write_text("/results/\n/*.csv\n# Mine.\nplot.py\n!/export.json\n")
    patsynth(project, "upgrade")
    once = (project / ".gitignore").read_text()
    shutil.copyfile(STORED / "params.yaml", project / "params.yaml")
    patsynth(project, "upgrade")
    assert (project / ".gitignore").read_text() == once
    assert staged(project) == {*OWN.split(), "export.json"} - {"plot.py"}
