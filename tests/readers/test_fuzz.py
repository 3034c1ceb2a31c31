"""Damaged copies of the sample files are read, or refused for a reason that the reader knows."""

import io
import random
import re
import traceback
import zipfile
from pathlib import Path

import pytest

from patsynth_core.errors import InputError
from patsynth_readers import read_file, read_taxonomy
from patsynth_readers.settings import ReadSettings

SAMPLES = sorted(
    path
    for path in (Path(__file__).parent / "misread").rglob("*.*")
    if path.name not in ("expected.json", ".gitattributes")
)
PIECES = [
    *"\",;|\n\t<>[]{}():/&\\'\0",
    *("", "null", "[]", "{}", "[[1]]", "1.2E+7", "9" * 5_000, "&#xD800;", "\\ud800", "²", "٣"),
    *("ER\n", "TY  - ", "<p>", "[EN]", "(EP1990001)", "1-9. (canceled)", "yes", "none", " > "),
    *(",title", ",Level 2", ",labels", ",relevant", ",Country", ",family", "A61B0", "[{'a': 1}]"),
]


def damaged(text, chance):
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 4)):
        at, length = chance.randrange(len(tokens)), chance.choice([0, 1, 1, 3, 12])
        other = chance.randrange(len(tokens))
        tokens[at : at + length] = chance.choice(
            [[chance.choice(PIECES)], tokens[other : other + 6]]
        )
    return "".join(tokens).encode()


def damaged_file(path, chance):
    if path.suffix == ".xls":
        content = bytearray(path.read_bytes())
        content[chance.randrange(1_500, 3_500)] = chance.randrange(256)
        return content
    if path.suffix != ".xlsx":
        return damaged(path.read_text(encoding="utf-8"), chance)
    packed = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(packed, "w") as copy:
        victim = chance.choice([name for name in source.namelist() if name.startswith("xl/")])
        for name in source.namelist():
            part = source.read(name)
            copy.writestr(name, damaged(part.decode(), chance) if name == victim else part)
    return packed.getvalue()


def check(sample, rounds, folder):
    chance, copy = random.Random(sample.name), folder / sample.name
    for _ in range(rounds):
        copy.write_bytes(damaged_file(sample, chance))
        try:
            if sample.name.startswith("levels"):
                read_taxonomy(copy)
            else:
                for document in read_file(str(copy), ReadSettings()).documents:
                    repr(document), document.text.encode()
        except InputError as error:
            refusal = error
        else:
            continue
        assert sample.name in str(refusal) or "label" in str(refusal)
        # The catch-all for damaged files is meant for libraries, and must hide no slip of ours.
        if "cannot be read" in str(refusal) and not isinstance(refusal.__cause__, ValueError):
            origin = traceback.extract_tb(refusal.__cause__.__traceback__)[-1]
            assert "patsynth_readers" not in origin.filename, copy.read_bytes()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_few_damaged_copies(sample, tmp_path):
    check(sample, 4, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_many_damaged_copies(sample, tmp_path):
    check(sample, 200, tmp_path)
