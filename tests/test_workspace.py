import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from patsynth.project import TEMPLATE
from patsynth.project.params import load_params
from patsynth.project.scaffold import TEMPLATE_FILES

ROOT = Path(__file__).parent.parent
COMMAND_LINE_ONLY = {"click>=8.2", "dvc>=3.67,<4", "ruamel-yaml>=0.18"}


def project_table(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def test_the_root_depends_on_what_its_members_do():
    members = [project_table(folder) for folder in (ROOT / "packages").iterdir()]
    union = {each for member in members for each in member["dependencies"]}
    union -= {member["name"] for member in members}
    assert set(project_table(ROOT)["dependencies"]) == union | COMMAND_LINE_ONLY
    assert all("Private :: Do Not Upload" in member["classifiers"] for member in members)


@pytest.mark.parametrize(("name", "source"), TEMPLATE_FILES.items())
def test_the_checkout_is_a_project_made_from_the_template(name, source):
    ours, template = (ROOT / name).read_text(), (TEMPLATE / source).read_text()
    assert ours.startswith(template) if name == ".gitignore" else ours == template


def test_git_ignores_no_source_file():
    ignored = ["git", "ls-files", "--cached", "--ignored", "--exclude-standard"]
    assert subprocess.check_output(ignored, cwd=ROOT, text=True) == ""


def test_the_template_spells_out_the_defaults():
    params = load_params(ROOT / "params.yaml")
    for section in (
        params.data,
        params.split,
        params.filters,
        params.augmenters,
        params.classifiers["kernel_ridge"],
    ):
        assert section == type(section)()


def test_help_imports_nothing_heavy():
    probe = (
        "import sys; from patsynth.cli import main;"
        "main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", probe], text=True).split())
    assert "click" in loaded
    assert not {"torch", "transformers", "sklearn", "numpy", "dvc"} & loaded
