"""Patents in other languages, and with codes and claims, sorted at the default settings.

    python benchmarks/languages.py CORPORA [--only chinese translated ...]

CORPORA holds the folders chinese, gas_masks and ai_industries, each with labels.csv, train.csv and
test.csv, and medtech, whose translated.csv has some of its test patents in four languages. A
corpus's test patents are also its export, without their labels.
"""

import argparse
import csv
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import finished_run, micro_and_macro_f1, patsynth, run_stages, shipped_model
from patsynth import read_documents
from patsynth.project import paths
from patsynth_core.languages import language_of
from patsynth_core.storage import load_json

CORPORA = ["chinese", "gas_masks", "ai_industries", "translated"]


@contextmanager
def run_on_files(corpus):
    """Work in a project that has run on a corpus's own files, with all their columns."""
    with TemporaryDirectory() as folder, chdir(folder):
        with (corpus / "test.csv").open(encoding="utf-8") as source:
            rows = list(csv.DictReader(source))
        with Path("export.csv").open("w", encoding="utf-8", newline="") as target:
            columns = [name for name in rows[0] if name != "labels"]
            writer = csv.DictWriter(target, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        files = ["--labels", corpus / "labels.csv", "--documents", corpus / "train.csv"]
        patsynth("init", ".", "--preset", "instant", *files, "--unlabelled", "export.csv")
        yield run_stages()


def report(name, model, patents):
    off_topic = sum(each.off_topic for each in model.predict(patents))
    micro = micro_and_macro_f1(model, patents)[0]
    print(f"{name}: {micro:.3f} on {len(patents)} patents, {off_topic} off topic", flush=True)


def report_by_language(name, model, patents):
    report(name, model, patents)
    languages = [language_of(patent.text) for patent in patents]
    for language in sorted(set(languages)) if len(set(languages)) > 1 else ():
        own = [x for x, spoken in zip(patents, languages, strict=True) if spoken == language]
        report(f"  {language}", model, own)


def own_language(corpus):
    with run_on_files(corpus) as metrics:
        model, test = shipped_model(), read_documents(corpus / "test.csv")
        test = [replace(x, labels=tuple(set(x.labels) & set(model.labels))) for x in test]
        report_by_language(corpus.name, model, test)
        for field, empty in (("codes", ()), ("claim", "")):
            if any(getattr(patent, field) for patent in test):
                report(f"  without {field}", model, [replace(x, **{field: empty}) for x in test])
        chosen = load_json(paths.MODEL / "model.json")["about"]["chosen"]
        print(f"  cross-validation gave {metrics['best']['micro_f1']:.3f}, and chose {chosen}")


def translated(corpus):
    labelled, pool, test, foreign = (
        read_documents(corpus / f"{name}.csv")
        for name in ("train_300", "unlabelled", "test", "translated")
    )
    with finished_run(corpus / "labels.csv", documents=labelled, unlabelled=pool):
        model, ids = shipped_model(), {patent.id for patent in foreign}
        report_by_language("translated", model, foreign)
        report("  in English", model, english := [x for x in test if x.id in ids])
    for name, patents in (("translated", foreign), ("in English", english)):
        with finished_run(
            corpus / "labels.csv", unlabelled=[replace(x, labels=()) for x in patents]
        ):
            report(f"  {name}, from the English label names alone", shipped_model(), patents)


def main(corpora, only):
    for name in only:
        if name == "translated":
            translated(corpora / "medtech")
        else:
            own_language(corpora / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=lambda path: Path(path).absolute())
    parser.add_argument("--only", nargs="+", default=CORPORA, choices=CORPORA)
    main(**vars(parser.parse_args()))
