import csv

import pytest

import toy
from browser import chromium

# Readers take real tags out of a text, so this is what is left of an attack.
MARKUP = "&lt;b onclick=x&gt;bold"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def export(tmp_path):
    """36 patents in 30 families. One applicant has two spellings, and one is named in markup."""
    names = ["PANASONIC CORP", "Panasonic Corp.", MARKUP]
    with (tmp_path / "export.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["Publication number", "Title", "Abstract", "Family ID", "Year", "Applicant"]
        )
        for n, each in enumerate(toy.patents(36, seed=4)):
            facts = [500 + n % 30, 2015 + n % 5, names[n % 3]]
            writer.writerow([f"US{9000000 + n}B2", f"{each.title} {MARKUP}", each.abstract, *facts])
    return tmp_path / "export.csv"
