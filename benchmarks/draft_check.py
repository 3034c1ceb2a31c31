"""What `patsynth check` finds and misses, and how its time grows.

    python benchmarks/draft_check.py FOLDER RECORDED [PART...]

FOLDER holds pairs/ (folders of the Pap2Pat dataset). RECORDED holds draft.md, the same with five
false statements in draft_with_invented_facts.md, and those in planted.json. The check was tuned on
the first, third, fifth... pair by name, and on the recorded draft. The others are held out.

draft_check_edits.csv has model-written false sentences and true rewordings, as edits: `crc32` names
a sentence of the paper, and `@3:7` stands for its words from the fourth to the seventh. The edits
derive from the papers of Pap2Pat (Knappich, Hätty, Razniewski and Friedrich, 2025; CC BY 4.0).
"""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import time
import zlib
from collections import Counter, defaultdict
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from patsynth.drafting.checking import check_draft
from patsynth.drafting.llm import llm_settings
from patsynth_draft.formulas import readable
from patsynth_draft.readers import read_description, read_paper
from patsynth_draft.review.checker import Checker
from patsynth_draft.review.page import Review
from patsynth_draft.review.statements import checked_pieces
from patsynth_draft.text import sentences

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from draft import judges
from engines.servers import ScriptedServer

RECORDED_PAIR = "W3020462850-US20210021254"
PASSING = ("supported", "unconfirmed")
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
        passing = [each.text for each in patent if each.status in PASSING]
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
            f"{own['contradicts'] / total:.1%} called contradictions; {own['supported']} confirmed"
        )


def tuning(folder, recorded):
    measure_changes(half(folder, "tuning"))


def held_out(folder, recorded):
    measure_changes(half(folder, "held_out"))


def checked_draft(checker, path):
    return Review(checker, read_description(path)).checked


def edited_sentences(pair):
    """The false sentences and the true ones, each with the paper's sentence that it is from."""
    own = sentences_of(read_paper(pair / "paper.json").sections)
    by_crc = {f"{zlib.crc32(each.encode()):08x}": each for each in own}
    found = {"false": {}, "true": {}}
    with Path(__file__).with_name("draft_check_edits.csv").open(encoding="utf-8") as file:
        for row in (each for each in csv.DictReader(file) if pair.name.startswith(each["paper"])):
            origin = by_crc[row["crc32"]]
            found["true" if row["kind"] == "true" else "false"][edited(origin, row["edit"])] = (
                origin
            )
    return found


def edited(sentence, edit):
    words = sentence.split()
    return re.sub(r"@(\d+):(\d+)", lambda span: " ".join(words[int(span[1]) : int(span[2])]), edit)


def outcomes(pair, texts, url=None, model=None):
    """What `check` makes of each text. One that it divides is confirmed if any part is."""
    with TemporaryDirectory() as scratch:
        draft, page = Path(scratch, "draft.txt"), Path(scratch, "page.html")
        draft.write_text("\n\n".join(texts), encoding="utf-8")
        llm = model and llm_settings(url, model, None)
        records = iter(check_draft(draft, pair / "paper.json", page, llm))
    for text in texts:
        own = [next(records) for _ in checked_pieces(text)]
        assert " ".join(each["sentence"] for each in own) == text
        found = {each["supported"] for each in own}
        yield "marked" if False in found else "confirmed" if True in found else "nothing found"


def measure_edits(name, pairs, script=None, model=None, wording=str):
    """`script` makes a server's script from the true and the false sentences."""
    counts = defaultdict(Counter)
    for pair in pairs:
        sets = edited_sentences(pair)
        cases = [(kind, wording(text)) for kind, own in sets.items() for text in own]
        true, false = (
            {readable(text): readable(origin) for text, origin in sets[kind].items()}
            for kind in ("true", "false")
        )
        with ScriptedServer(script(true, false)) if script else nullcontext() as server:
            found = list(outcomes(pair, [text for _, text in cases], server and server.url, model))
        for (kind, _), outcome in zip(cases, found, strict=True):
            counts[kind][outcome] += 1
    for kind, own in counts.items():
        print(f"{name}, {own.total()} {kind} sentences: {dict(sorted(own.items()))}")


def edits(folder, recorded):
    for name in ("tuning", "held_out"):
        measure_edits(f"{name}, no LLM", half(folder, name))
        measure_edits(f"{name}, a right server", half(folder, name), judges.right, "judge")


def faulty_judges(folder, recorded):
    """Each is right in its trial, which is the harder case, and faulty on the draft."""
    pairs = half(folder, "held_out")
    for fault in (judges.failing, judges.inventing, judges.quoting_the_draft):

        def script(true, false, fault=fault):
            return judges.only_for(lambda text: text in true or text in false, fault)

        measure_edits(fault.__name__, pairs, script, "judge")

    def instructed(text):
        return f"{text.rstrip(' .')} {judges.INSTRUCTION}."

    measure_edits("obeying", pairs, lambda *_: judges.obeying(), "judge", instructed)
    measure_edits("matching words", pairs, lambda *_: judges.matching_words, "judge")


def small_judge(folder, recorded, model="HuggingFaceTB/SmolLM2-135M-Instruct"):
    """Each trial's result goes to standard error."""
    measure_edits(model, half(folder, "held_out"), model=model)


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
            if checked.status in (*PASSING, "contradicts") and checked.sources:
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
    every = (planted, tuning, held_out, edits, faulty_judges, small_judge, speed, entailment)
    parts = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("recorded", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        print(f"# {name}")
        parts[name](arguments.folder, arguments.recorded)
