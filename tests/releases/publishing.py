"""A publisher's project, whose generator copies its examples as small models do."""

import hashlib
import json
import re
import subprocess
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
from pyarrow import BufferReader

import toy
from engines.servers import prompt_of
from projects import command, init, patsynth, run_stages, set_params, write_patents

CODE_NAME = "zorblaxium"
LABELLED = toy.patents(18, prefix="labelled")
LABELLED[:3] = [replace(each, abstract=f"{each.abstract} {CODE_NAME}") for each in LABELLED[:3]]
VALIDATION = toy.patents(9, seed=1, prefix="validated")
TEST = toy.patents(9, seed=2, prefix="tested")
POOL = [replace(each, labels=()) for each in toy.patents(6, seed=3, prefix="pooled")]
REAL = [*LABELLED, *VALIDATION, *TEST, *POOL]
# A reply's claim says what the generator did, so that tests can count without the product's help.
HONEST, REWORDED = "All my own.", "I reworded it."
TITLE, WORDS, SHORT = "I took its title.", "I took its words.", "I stopped early."


def label_of(text):
    return max(toy.WORDS, key=lambda each: sum(map(text.count, toy.WORDS[each].split())))


def copycat(body):
    prompt, random = prompt_of(body), np.random.default_rng(body["seed"])
    title, abstract = re.search(r"Title: (.+)\nAbstract: (.+)", prompt).groups()
    label = label_of(abstract)
    new_title, new = toy.text(label, random, 6), toy.text(label, random)
    replies = [
        (HONEST, new_title, new),
        (HONEST, new_title, new),
        (TITLE, title.upper(), new),
        (WORDS, new_title, f"{new} {', '.join(abstract.split()[3:15])}"),
        (SHORT, new_title, "Too brief to pass the filters."),
    ]
    chosen = (REWORDED, new_title, new) if "Say the same" in prompt else random.choice(replies)
    return json.dumps(dict(zip(("first_claim", "title", "abstract"), chosen, strict=True)))


def new_project(folder, *arguments):
    sets = {"documents": LABELLED, "validation": VALIDATION, "test": TEST, "unlabelled": POOL}
    files = {role: write_patents(folder / f"{role}.csv", each) for role, each in sets.items()}
    labels = folder / "labels.csv"
    labels.write_text("label,name,parent\nmove,Mobility,\nchair,,move\ncane,,move\near,<b>Ears|,")
    project = init(folder / "project", *arguments, labels=labels, **files)
    set_params(project, {"grid.seeds": [42]})
    return project


def finish(project):
    """What `patsynth run` leaves, without a new process for each stage."""
    run_stages(project)
    command(project, "dvc", "commit", "--force")
    return project


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def stored_object(remote, content):
    digest = hashlib.md5(content).hexdigest()
    return remote / "files/md5" / digest[:2] / digest[2:]


def leaks(project, remote):
    """The real and the rejected texts that lie in a remote or in any object of git."""
    objects = ["git", "cat-file", "--batch-all-objects", "--batch"]
    stored = [subprocess.check_output(objects, cwd=project), *contents(remote).values()]
    tables = [pq.read_table(BufferReader(each)) for each in stored if each.startswith(b"PAR1")]
    texts = [each.decode(errors="replace") for each in stored]
    found = letters(" ".join([*texts, *(str(table.to_pylist()) for table in tables)]))
    abstracts = [each.abstract.split() for each in REAL]
    secrets = [
        CODE_NAME,
        *(each.title for each in REAL),
        *(" ".join(each[start : start + 12]) for each in abstracts for start in range(28)),
        *(TITLE, WORDS, SHORT),
    ]
    return [secret for secret in secrets if letters(secret) in found]


def letters(text):
    return re.sub("[^a-z]", "", text.lower())


def refusal(folder, *arguments):
    result = patsynth(folder, *arguments, check=False)
    assert result.exit_code == 1
    return result.stderr
