"""The metrics, the reader and the matcher against values derived from the Pap2Pat dataset.

python benchmarks/pap2pat_checks.py FOLDER

FOLDER holds pairs/ (folders of the dataset), checks/style_profiles_{val,test}.json (the published
profiles), checks/pair_values.json (counts, and ROUGE from rouge-metric 1.0.1) and
matching/pairs.jsonl (the records of true pairs).
"""

import argparse
import json
import random
import time
from datetime import date
from pathlib import Path

from patsynth_draft.building.matching import Record, match_pairs
from patsynth_draft.building.people import AuthorIndex, person_key
from patsynth_draft.metrics.rouge import rouge_l, rouge_n
from patsynth_draft.metrics.style import style
from patsynth_draft.readers import read_outline
from patsynth_draft.readers.dataset import read_pair
from patsynth_draft.sections import to_markdown

GRANULARITIES = ("long", "medium", "short")


def check_style(folder):
    for split in ("val", "test"):
        profiles = json.loads((folder / f"checks/style_profiles_{split}.json").read_text())
        patents, papers = (
            [profiles[side][key] for key in ("1", "2", "3", "4", "stylometrix")]
            for side in ("patent", "paper")
        )
        print(
            f"Style of the papers, {split}: {100 * style(patents, papers):.4f}; "
            f"n-grams alone: {100 * style(patents[:4], papers[:4]):.4f}"
        )


def check_pairs(folder):
    expected, errors = json.loads((folder / "checks/pair_values.json").read_text()), []
    for name, values in expected.items():
        own = folder / "pairs" / name
        texts = {path.stem: path.read_text(encoding="utf-8") for path in own.glob("*.md")}
        for granularity in GRANULARITIES:
            pair, outline = read_pair(own, granularity), f"patent_outline_{granularity}"
            for sections in (pair.outline, read_outline(own / f"{outline}.md")):
                assert len(sections) == values["patent_sections"], name
                assert sum(len(s.bullets) for s in sections) == values["bullets"][granularity], name
            assert to_markdown(pair.outline) == texts[outline], name
        assert len(pair.claims) == values["claims"], name
        assert len(pair.paper.sections) == values["paper_sections"], name
        assert sum(len(s.text) for s in pair.patent) == values["patent_num_characters"], name
        assert to_markdown(pair.patent) == texts["patent"], name
        assert to_markdown(pair.paper.sections).split() == texts["paper"].split(), name
        for output, key in (("patent_outline_long", "long_outline"), ("paper", "paper")):
            for metric, wanted in values[f"rouge_{key}_vs_patent"].items():
                both, n = (texts[output], texts["patent"]), metric[-1]
                found = rouge_l(*both) if n == "l" else rouge_n(*both, int(n))
                errors += [abs(a - wanted[b]) for a, b in zip(found, "rpf", strict=True)]
    print(f"{len(expected)} pairs: all counts and Markdown files agree")
    print(f"{len(errors)} ROUGE values: the largest difference is {max(errors):.1e}")


def check_matching(folder):
    with (folder / "matching/pairs.jsonl").open(encoding="utf-8") as file:
        lines = list(map(json.loads, file))
    patents, papers = ([record(line[side]) for line in lines] for side in ("patent", "paper"))
    truth = set(zip(patents, papers, strict=True))
    random.Random(0).shuffle(patents)
    random.Random(1).shuffle(papers)
    pairs, funnel = match_pairs(patents, papers)
    right = len(truth & set(pairs))
    print(f"Matching: recall {right / len(truth):.1%}, precision {right / len(pairs):.1%}", funnel)
    began = time.process_time()
    index = AuthorIndex(paper.people for paper in papers)
    indexed = [sorted(index.papers_by(patent.people)) for patent in patents]
    middle = time.process_time()
    assert indexed == by_trying_all(patents, papers)
    ratio = (time.process_time() - middle) / (middle - began)
    print(f"The index finds the same candidates as trying all pairs, {ratio:.0f} times as fast")


def record(fields):
    return Record(
        **{name: fields[name] for name in ("id", "title", "abstract")},
        date=date.fromisoformat(fields["date"]),
        people=tuple(fields["people"]),
        files=("open",),
    )


def by_trying_all(patents, papers):
    authors = [set(map(person_key, paper.people)) for paper in papers]
    return [
        [n for n, own in enumerate(authors) if sum(map(own.__contains__, keys)) >= 0.8 * len(keys)]
        for keys in (list(map(person_key, patent.people)) for patent in patents)
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for check in (check_style, check_pairs, check_matching):
        check(parser.parse_args().folder)
