"""Links in the docs lead somewhere, and their commands name real options."""

import re
from pathlib import Path

import pytest

from patsynth.cli import main

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_options_exist(page):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!http)([^)\s]+)\)", text):
        file, _, anchor = target.partition("#")
        assert (linked := page.parent / file if file else page).exists(), target
        assert not anchor or anchor in anchors(linked), target
    for line in re.findall(r"(?m)(?:^|`)patsynth ([a-z][^`#|\n]*)", text.replace("\\\n", " ")):
        name, *words = line.split()
        if command := main.commands.get(name):
            command = getattr(command, "commands", {}).get(words[0] if words else "", command)
            known = {each for option in command.params for each in option.opts}
            assert set(re.findall(r"--[a-z-]+", line)) <= known | {"--help"}, line
