"""StyloMetrix's 196 rates. It runs in a Python of its own, since its pins exclude our NumPy."""

import json
import subprocess
from collections.abc import Sequence

import numpy as np

from patsynth_core.errors import SettingsError
from patsynth_core.progress import note
from patsynth_draft.metrics.style import Profile

PROGRAM = """
import json, sys
import spacy, stylo_metrix
nlp = spacy.load("en_core_web_lg")
nlp.add_pipe("syllables", after="ner")
table = stylo_metrix.StyloMetrix("en", nlp=nlp).transform(json.load(sys.stdin))
print(table.drop(columns="text").to_json(orient="split", double_precision=15))
"""


def stylometrix_profile(python: str, paragraphs: Sequence[str]) -> Profile:
    """Each rate's mean over the paragraphs, weighted by their words. Empty for no text."""
    if not paragraphs:
        return {}
    table = json.loads(_output(python, json.dumps(paragraphs)).splitlines()[-1])
    rates = np.array(table["data"], dtype=float)
    # StyloMetrix hides its errors, and gives NaN for a paragraph that raised one.
    usable = np.isfinite(rates).all(axis=1)
    if not usable.any():
        raise SettingsError(f"StyloMetrix in {python} measured no paragraph: install it again.")
    if failed := (~usable).sum():
        note(f"StyloMetrix failed on {failed:,} of {len(paragraphs):,} paragraphs.")
    words = np.array([len(each.split()) for each in paragraphs])
    means = np.average(rates[usable], axis=0, weights=words[usable])
    return dict(zip(table["columns"], means.tolist(), strict=True))


def _output(python: str, paragraphs: str) -> str:
    try:
        done = subprocess.run(
            [python, "-I", "-c", PROGRAM], input=paragraphs, capture_output=True, text=True
        )
    except OSError as error:
        reason = error.strerror
    else:
        if done.returncode == 0:
            return done.stdout
        reason = done.stderr.strip().rpartition("\n")[2]
    raise SettingsError(
        f"{python} cannot run StyloMetrix ({reason}). Name a Python that has stylo-metrix and "
        "en_core_web_lg, as docs/pap2pat.md shows."
    )
