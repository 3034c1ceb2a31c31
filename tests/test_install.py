import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

import toy
from projects import command, write_patents

ROOT = Path(__file__).parent.parent

pytestmark = pytest.mark.slow


def check_whole_job(program, folder):
    """Neither patsynth nor dvc is on PATH."""
    bare = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    bare["PATH"] = os.pathsep.join([os.defpath, str(Path(shutil.which("git")).parent)])
    documents = write_patents(folder / "labelled.csv", toy.patents(30))
    command(
        folder, program, "init", "new", "--preset", "instant", "--documents", documents, env=bare
    )
    assert "Expect a micro F1" in command(folder / "new", program, "run", env=bare).stdout
    predictions = command(folder / "new", program, "predict", documents, env=bare).stdout
    assert len(predictions.splitlines()) == 30


def test_the_wheel_works_as_a_uv_tool(tmp_path):
    command(ROOT, "uv", "build", "--wheel", "--out-dir", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    pins = tmp_path / "pins.txt"
    command(ROOT, "uv", "export", "--frozen", "--no-emit-workspace", "--no-hashes", "-o", pins)
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    install = ["uv", "tool", "install", "--python", sys.executable, "--constraints", pins, wheel]
    command(tmp_path, *install, env=os.environ | places)
    check_whole_job(tmp_path / "bin/patsynth", tmp_path)


def test_pip_installs_from_a_git_url(tmp_path):
    """The dependencies are borrowed from this environment, which spares copying gigabytes."""
    command(tmp_path, sys.executable, "-m", "venv", "--without-pip", "venv")
    (packages,) = tmp_path.glob("venv/lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = tmp_path / "venv/bin/python"
    command(
        tmp_path,
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--ignore-installed",
        f"git+{ROOT.as_uri()}",
    )
    location = command(tmp_path, python, "-c", "import patsynth_gen; print(patsynth_gen.__file__)")
    assert Path(location.stdout.strip()).is_relative_to(packages)
    check_whole_job(tmp_path / "venv/bin/patsynth", tmp_path)
