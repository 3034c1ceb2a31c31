import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from patsynth.project.params import load_params
from patsynth.project.scaffold import TEMPLATE_FILES
from patsynth_core.extras import MODULES
from projects import init

ROOT = Path(__file__).parent.parent
COMMAND_LINE_ONLY = {
    "cleanco>=2.3",
    "click>=8.2",
    "dulwich>=1.0",
    "dvc>=3.67,<3.68",
    "flask>=3.1",
    "gto>=1.10",
    "plotly>=6",
    "pygtrie>=2.5,<2.7",
    "python-pptx>=1.0",
    "ruamel-yaml-clib>=0.2.12",
    "ruamel-yaml>=0.18",
    "waitress>=3.0.2",
}


def project_table(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def test_the_root_depends_on_what_its_members_do():
    members = [project_table(folder) for folder in (ROOT / "packages").iterdir()]
    union = {each for member in members for each in member["dependencies"]}
    union -= {member["name"] for member in members}
    assert set(project_table(ROOT)["dependencies"]) == union | COMMAND_LINE_ONLY
    extras = [member.get("optional-dependencies", {}).get("local", ()) for member in members]
    local = project_table(ROOT)["optional-dependencies"]["local"]
    assert set(local) == {each for extra in extras for each in extra}
    assert {plain_name(each).replace("-", "_") for each in local} == set(MODULES["local"])
    assert all("Private :: Do Not Upload" in member["classifiers"] for member in members)


def imported(folder):
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def plain_name(requirement):
    return re.sub("[_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def test_every_package_that_is_imported_is_declared():
    providers, undeclared = packages_distributions(), set()
    members = list((ROOT / "packages").iterdir())
    extras = [x for each in project_table(ROOT)["optional-dependencies"].values() for x in each]
    for folder in (ROOT, *members):
        table = project_table(folder)
        bundled = [project_table(each)["name"] for each in members if folder == ROOT]
        declared = set(map(plain_name, [table["name"], *table["dependencies"], *extras, *bundled]))
        for module in set(imported(folder / "src")) - sys.stdlib_module_names:
            if declared.isdisjoint(map(plain_name, [module, *providers.get(module, ())])):
                undeclared.add((table["name"], module))
    assert undeclared == set()


def test_the_checkout_is_the_demo_as_init_makes_it(tmp_path):
    demo = init(tmp_path / "demo")
    for name in TEMPLATE_FILES.keys() - {"dvc.lock"}:
        ours, made = ((each / name).read_text() for each in (ROOT, demo))
        assert ours.startswith(made) if name.startswith((".git", ".dvc/config")) else ours == made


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
