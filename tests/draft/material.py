"""An invented paper in every format, and writers with chosen faults."""

import json
import random
import re
from dataclasses import replace
from html import escape

import docx

from patsynth_core.engine import Completion
from patsynth_draft.readers.dataset import nested
from patsynth_draft.sections import Paper, Section, to_markdown
from patsynth_draft.settings import WriterSettings
from patsynth_draft.writing.budgets import run_together
from patsynth_draft.writing.copgen import Writer
from patsynth_draft.writing.prompts import Prompter

SEAL = "The seal is a silicone ring that swells in water and closes the inlet within 12 seconds."
SPRING = "A titanium spring reopens the inlet once the soil has dried, and lasts 40,000 cycles."
PAPER = Paper(
    "A self-closing valve for drip irrigation",
    "We present an irrigation valve that closes when the soil is wet, and needs no electricity.",
    (
        Section(1, "1 Introduction", ("Timers waste water on farms, since they ignore the rain.",)),
        Section(1, "2 Design"),
        Section(2, "2.1 Seal", (SEAL,)),
        Section(2, "2.2 Spring", (SPRING,)),
        Section(1, "3 Results", ("Tomato plots with the valve used 31.5% less water in summer.",)),
    ),
)
OUTLINE = [
    Section(1, "BACKGROUND", bullets=("motivate saving water", "describe timers")),
    Section(1, "DETAILED DESCRIPTION"),
    Section(2, "Seal", bullets=("describe silicone ring", "explain swelling", "give closing time")),
    Section(2, "Spring", bullets=("describe titanium spring",)),
]
PATENT_TEXTS = (
    "Conventional irrigation timers open on a fixed schedule and so waste water after rain. "
    "Electronic moisture sensors avoid this waste, but they depend on batteries that fail.",
    "",
    "In one embodiment, a silicone ring surrounds the inlet of the irrigation valve. "
    "The ring swells when it absorbs water from the surrounding wet soil. "
    "The swollen ring closes the inlet of the valve within about twelve seconds.",
    "A spring made of titanium pushes the inlet open again after the soil has dried.",
)
PATENT = [
    replace(section, paragraphs=(text,) if text else ())
    for section, text in zip(OUTLINE, PATENT_TEXTS, strict=True)
]
UNRELATED = [
    replace(section, paragraphs=(text,) if text else ())
    for section, text in zip(
        OUTLINE,
        (
            "Payment cards with magnetic stripes are easily copied by criminals at cash machines.",
            "",
            "The bank server sends a random challenge to the telephone of the card holder. "
            "The telephone signs the challenge with a private key held in secure memory.",
            "The transaction is declined whenever the signature arrives after a deadline.",
        ),
        strict=True,
    )
]
VOCABULARY = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in ("al", "en", "ir") for c in "aeiou"]


def prose(seed, words):
    """Sentences of ten words that never repeat."""
    draw = random.Random(seed)
    lines = (" ".join(draw.choices(VOCABULARY, k=10)) for _ in range(max(1, words // 10)))
    return " ".join(f"{line.capitalize()}." for line in lines)


def words_asked(prompt):
    return int(re.findall(r"about (\d+) words", prompt)[-1])


class Scripted:
    """An engine whose `script` gives each request a text or a Completion."""

    def __init__(self, script):
        self.script, self.requests = script, []

    def complete(self, requests):
        self.requests += requests
        for position, request in reversed(list(enumerate(requests))):
            reply = self.script(request)
            yield position, Completion(text=reply, finish="stop") if type(reply) is str else reply


def always(words):
    return Scripted(lambda request: prose(request.seed, words))


def drafted(engine, words, outline=OUTLINE, paper=PAPER, **settings):
    settings = WriterSettings(**settings)
    drafting = Writer(Prompter(paper, outline, settings)).to_length(words)
    return run_together(engine, [drafting], settings.context_tokens)[0]


def as_markdown(path, paper=PAPER):
    body = to_markdown([replace(each, level=each.level + 1) for each in paper.sections])
    ending = "## References\n\n1. A. Writer, On taps, 1999.\n"
    text = f"# {paper.title}\n\n## Abstract\n\n{paper.abstract}\n\n{body}{ending}"
    path.write_text(text, encoding="utf-8")


def as_text(path):
    blocks = [block for each in PAPER.sections for block in (each.title, *each.paragraphs)]
    path.write_text("\n\n".join([PAPER.title, "Abstract", PAPER.abstract, *blocks]))


def as_json(path, paper=PAPER):
    sections = nested(paper.sections, [{}] * len(paper.sections))
    content = {"title": paper.title, "abstract": paper.abstract, "sections": sections}
    path.write_text(json.dumps(content))


def as_jats(path):
    def section(node):
        inner = [f"<p>{escape(text)}</p>" for text in node["paragraphs"]]
        inner += map(section, node["subsections"])
        return f"<sec><title>{node['title']}</title>{''.join(inner)}</sec>"

    body = "".join(map(section, nested(PAPER.sections, [{}] * len(PAPER.sections))))
    path.write_text(
        f"<article><front><article-meta><article-title>{PAPER.title}</article-title><abstract><p>"
        f"{PAPER.abstract}</p></abstract></article-meta></front><body>{body}</body></article>"
    )


def as_word(path):
    document = docx.Document()
    document.add_heading(PAPER.title, 0)
    for section in [Section(1, "Abstract", (PAPER.abstract,)), *PAPER.sections]:
        document.add_heading(section.title, section.level)
        for text in section.paragraphs:
            document.add_paragraph(text)
    document.save(path)


def as_pdf(path):
    lines = [(18, PAPER.title)]
    for section in [Section(1, "Abstract", (PAPER.abstract,)), *PAPER.sections]:
        lines += [(13, section.title), *((10, text) for text in section.paragraphs)]
    shown = (
        f"BT /F {size} Tf 40 {750 - 40 * row} Td ({text}) Tj ET"
        for row, (size, text) in enumerate(lines)
    )
    write_pdf(path, "\n".join(shown))


def as_scan(path):
    write_pdf(path, "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q")


def write_pdf(path, content):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
    ]
    text, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    ending = f"trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"
    path.write_bytes((text + table + ending).encode())


def write_dataset(folder, training=PATENT):
    """Two pairs in `val` and one in `train`, in the layout of the public dataset."""
    splits = {"val": ["W1-US1", "W2-US2"], "train": ["W3-US3"]}
    for name, patent in {"W1-US1": PATENT, "W2-US2": UNRELATED, "W3-US3": training}.items():
        (folder / name).mkdir(parents=True)
        as_json(folder / name / "paper.json")
        tree = nested(patent, [{"outline_long": each.bullets} for each in patent])
        claims = ["1. (canceled)", "2. A valve comprising a ring that swells to close an inlet."]
        (folder / name / "patent.json").write_text(json.dumps({"sections": tree, "claims": claims}))
    (folder / "metadata.json").write_text(json.dumps({"splits": splits}))
