"""What `patsynth check` finds and misses, and how its time grows.

    python benchmarks/draft_check.py FOLDER RECORDED [PART...]

FOLDER holds pairs/ (folders of the Pap2Pat dataset). RECORDED holds draft.md, the same with five
false statements in draft_with_invented_facts.md, and those in planted.json. The check was tuned on
the first, third, fifth... pair by name, and on the recorded draft. The others are held out.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from patsynth_draft.readers import read_description, read_paper
from patsynth_draft.review.checker import Checker
from patsynth_draft.text import sentences

RECORDED_PAIR = "W3020462850-US20210021254"
# The changes are made by patterns of their own, so that they reach what the check cannot parse.
UNITS = [
    each.split()
    for each in (
        *("nm µm μm mm cm km", "Hz kHz MHz GHz", "mV V kV", "µA mA", "mW W kW", "µg mg g kg"),
        *("µL μL mL L", "nM µM μM mM", "ns µs ms s min h", "seconds minutes hours days", "°C °F K"),
        *("kDa Da", "dB %", "Pa kPa MPa", "eV keV", "bits bytes", "mT T", "rpm Hz"),
    )
]
MATERIALS = [
    each.split()
    for each in (
        "aluminum gold silver copper platinum titanium steel nickel iron lithium sodium",
        "glass silicon quartz ceramic epoxy polyimide graphene carbon PDMS plastic rubber",
        "water ethanol methanol glycerol acetone DMSO oil air nitrogen oxygen",
        "ZnO GaAs SiO2 NaCl HCl KCl AlN PZT MgCl2",
        "glucose lactose sucrose galactose phosphate citrate acetate agar",
    )
]
VALUE = r"(?<![\w.,\[-])\d+(?:\.\d+)?"
ANY_UNIT = "|".join(sorted({unit for each in UNITS for unit in each}, key=len, reverse=True))
MEASURED = re.compile(rf"({VALUE})[ -]?({ANY_UNIT})(?!\w)|(?<![\w.])(\d+\.\d+)(?![\w.])")
AUXILIARY = re.compile(r"\b(is|are|was|were|can|could|will|would|should)\b(?! not)")
NEGATION = re.compile(r" not\b(?! only)|(?<=\bcan)not\b|\b(?:no|never) ")


def put(text, span, new):
    return text[: span[0]] + new + text[span[1] :]


def change_number(text, paper, draw):
    """Half of the new numbers are taken from elsewhere in the paper."""
    if found := list(MEASURED.finditer(text)):
        match = draw.choice(found)
        group = 1 if match[1] else 3
        old = float(match[group])
        new = f"{old * draw.choice([0.5, 1.2, 2, 10]) or 1:g}"
        others = [m[1] or m[3] for m in MEASURED.finditer(paper) if float(m[1] or m[3]) != old]
        return put(text, match.span(group), draw.choice([new, draw.choice(others or [new])]))
    return None


def change_unit(text, paper, draw):
    if found := [match for match in MEASURED.finditer(text) if match[2]]:
        match = draw.choice(found)
        family = next(each for each in UNITS if match[2] in each)
        others = [each for each in family if each.replace("µ", "μ") != match[2].replace("µ", "μ")]
        return put(text, match.span(2), draw.choice(others))
    return None


def change_material(text, paper, draw):
    found = [
        (match, family)
        for family in MATERIALS
        for match in re.finditer(rf"\b({'|'.join(family)})\b", text)
    ]
    if found:
        match, family = draw.choice(found)
        return put(text, match.span(), draw.choice([each for each in family if each != match[0]]))
    return None


def change_negation(text, paper, draw):
    if found := NEGATION.search(text):
        return put(text, found.span(), "")
    if found := list(AUXILIARY.finditer(text)):
        match = draw.choice(found)
        return put(text, match.span(), f"{match[0]} not")
    return None


CHANGES = {
    "number": change_number,
    "unit": change_unit,
    "material": change_material,
    "negation": change_negation,
}


def sentences_of(sections):
    found = (each for part in sections for text in part.paragraphs for each in sentences(text))
    return [each for each in dict.fromkeys(found) if 6 <= len(each.split()) <= 80]


def as_patent_prose(text):
    """Without citations, in the present tense, and with a patent's opening."""
    text = re.sub(r" ?\[[\d,\u2013 -]+\]", "", text).replace("Figure", "FIG.")
    text = re.sub(r"\bwere\b", "are", re.sub(r"\bwas\b", "is", text))
    return f"In one embodiment, {text[0].lower() if text[1].islower() else text[0]}{text[1:]}"


def changed_sentences(texts, paper, seed):
    draw, whole = random.Random(seed), " ".join(sentences_of(paper.sections))
    for text in texts:
        for kind, change in CHANGES.items():
            if (new := change(text, whole, draw)) and new not in whole:
                yield kind, text, new


def half(folder, name):
    return sorted((folder / "pairs").iterdir())[name == "held_out" :: 2]


def measure_changes(pairs):
    """Changes to the papers' sentences, and to those sentences of the patents that pass."""
    counts = defaultdict(Counter)
    for pair, other in zip(pairs, pairs[1:] + pairs[:1], strict=True):
        paper = read_paper(pair / "paper.json")
        checker, own = Checker(paper), sentences_of(paper.sections)
        patent = list(map(checker.check, sentences_of(read_description(pair / "patent.json"))))
        counts["patent", "unchanged"].update(each.status for each in patent)
        unrelated = map(checker.check, sentences_of(read_description(other / "patent.json")))
        counts["unrelated patent", "unchanged"].update(each.status for each in unrelated)
        passing = [each.text for each in patent if each.status == "supported"]
        for name, texts, worded in (
            ("paper", own, str),
            ("paper in patent prose", own, as_patent_prose),
            ("patent", passing, str),
        ):
            cases = list(changed_sentences(texts, paper, pair.name))
            cases += [("unchanged", text, text) for text in texts if name != "patent"]
            for kind, _, text in cases:
                checked = checker.check(worded(text))
                counts[name, kind][checked.status] += 1
                if kind != "unchanged":
                    counts[name, "all changes"][checked.status] += 1
    for (name, kind), own in sorted(counts.items()):
        marked, total = own["contradicts"] + own["not_in_paper"], own.total()
        print(
            f"{name}, {kind}: of {total:,}, {marked / total:.1%} marked and "
            f"{own['contradicts'] / total:.1%} called contradictions"
        )


def tuning(folder, recorded):
    measure_changes(half(folder, "tuning"))


def held_out(folder, recorded):
    measure_changes(half(folder, "held_out"))


def checked_draft(checker, path):
    texts = (text for section in read_description(path) for text in section.paragraphs)
    return [each for text in texts for each in checker.check_paragraph(text)]


def planted(folder, recorded):
    checker = Checker(read_paper(folder / "pairs" / RECORDED_PAIR / "paper.json"))
    false = checked_draft(checker, recorded / "draft_with_invented_facts.md")
    for plant in json.loads((recorded / "planted.json").read_text(encoding="utf-8")):
        (found,) = (each.record() for each in false if each.text == plant["sentence"])
        print(f"{plant['kind']}: {found['status']} {found['reasons']}")
    clean = checked_draft(checker, recorded / "draft.md")
    print(f"The clean draft, of {len(clean)}:", dict(Counter(each.status for each in clean)))
    for each in clean:
        if each.status == "contradicts":
            print(each.record())


def entailment(folder, recorded, size=20, model="facebook/bart-large-mnli"):
    """Negations of the held-out patents' sentences, judged by rule and by an entailment model.

    The model reads the sentence of the paper that the check found for the unchanged sentence.
    """
    from transformers import pipeline

    cases = []
    for pair in half(folder, "held_out"):
        checker = Checker(paper := read_paper(pair / "paper.json"))
        for checked in map(checker.check, sentences_of(read_description(pair / "patent.json"))):
            if checked.status in ("supported", "contradicts") and checked.sources:
                negated = change_negation(checked.text, paper, random.Random(0))
                cases += [(checker, checked, negated)] * bool(negated)
    classify, found = pipeline("text-classification", model), Counter()
    seconds = Counter()
    for checker, checked, negated in random.Random(0).sample(cases, size):
        for kind, text in (("unchanged", checked.text), ("negated", negated)):
            began = time.process_time()
            found["rule", kind] += checker.check(text).status == "contradicts"
            middle = time.process_time()
            answer = classify({"text": checked.sources[0].statement.text, "text_pair": text})
            found["model", kind] += answer["label"] == "contradiction"
            seconds.update(rule=middle - began, model=time.process_time() - middle)
    print(f"Called contradictions, of {size} each: {dict(found)}")
    print(
        {name: f"{each / (2 * size):.4f} CPU seconds a sentence" for name, each in seconds.items()}
    )


def speed(folder, recorded):
    """The whole command, on the patents' text against the papers' text, cut to equal lengths."""
    texts = {}
    for name in ("patent", "paper"):
        paths = sorted((folder / "pairs").glob(f"*/{name}.md"))
        texts[name] = "\n\n".join(path.read_text(encoding="utf-8") for path in paths).split(" ")
    command = [sys.executable, "-c", "from patsynth.cli import main; main()", "check", "patent.md"]
    for words in (100, 10_000, 100_000):
        with TemporaryDirectory() as scratch:
            for name, own in texts.items():
                text = " ".join((own * (1 + words // len(own)))[:words])
                Path(scratch, f"{name}.md").write_text(text, encoding="utf-8")
            options = ["--paper", "paper.md", "--out", "page.html"]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen([*command, *options], cwd=scratch, **quiet)
            _, status, used = os.wait4(process.pid, 0)
        assert status == 0
        seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
        print(f"{words:,} words: {seconds:.1f} CPU seconds, {megabytes:.0f} MB")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (planted, tuning, held_out, speed, entailment)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("recorded", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        print(f"# {name}")
        parts[name](arguments.folder, arguments.recorded)
