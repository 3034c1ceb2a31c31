"""What must hold before a run is released. Messages name files and ids, and quote no patent."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from patsynth.project import Project, paths
from patsynth.project.code import code_digests
from patsynth.project.pipeline import calls
from patsynth.project.store import ProjectStore
from patsynth.project.tools import dvc, git
from patsynth.project.yaml_files import load_yaml
from patsynth.release import layout
from patsynth.release.config import doubtful_line
from patsynth.release.contents import Contents
from patsynth.release.real_text import RealText
from patsynth.release.record import hashes, read_record
from patsynth_core.errors import InputError
from patsynth_experiment.runs import DESCRIBE
from patsynth_readers.formats import FORMATS

CONFIG = Path(".dvc/config")
# What file managers leave in any folder that they show.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
RUN_AGAIN = "Run `patsynth run`, look at its verdict, and release again."


def check_project(project: Project) -> None:
    if not ((project / paths.METRICS).exists() and (project / paths.MODEL).exists()):
        raise InputError(f"There is no finished run here. {RUN_AGAIN}")
    check_nothing_is_overwritten(project)
    _check_private_outputs(project)
    if line := doubtful_line((project / CONFIG).read_text(encoding="utf-8-sig", errors="replace")):
        raise InputError(
            f"{CONFIG} is committed, but {line} of it may hold a key. Move it to {CONFIG}.local, "
            "as `dvc remote modify --local` and `dvc config --local` do."
        )
    _check_current(project)


def check_nothing_is_overwritten(project: Project) -> None:
    """A release replaces its folder, so that may hold only the files of the last one."""
    if not (folder := project / layout.FOLDER).exists():
        return
    if not (folder / layout.RECORD).is_file():
        raise InputError(f"A release would overwrite {layout.FOLDER}: move it somewhere else.")
    released = read_record(folder, "the last release").files
    for name, digest in hashes(folder).items():
        if (
            released.get(name) != digest
            and name != layout.RECORD.name
            and Path(name).name not in LITTER
        ):
            raise InputError(
                f"A release would overwrite {layout.FOLDER / name}, which you added or changed "
                "since the last one. Move it somewhere else."
            )


def _check_current(project: Project) -> None:
    changed = [
        stage
        for stage, changes in json.loads(
            dvc(project.folder, "status", "--json", "--no-updates")
        ).items()
        if changes != ["always changed"] and stage != str(layout.POINTER)
    ]
    if changed:
        raise InputError(
            f"The run is stale: {', '.join(changed)} in dvc.yaml used labels, files or settings "
            f"that have changed since. {RUN_AGAIN}"
        )
    for path, digest in code_digests(project).items():
        if not (project / path).exists() or (project / path).read_text() != digest:
            raise InputError(
                "The run is stale: patsynth itself changed since, or a generator's folder did. "
                f"{RUN_AGAIN}"
            )


def _check_private_outputs(project: Project) -> None:
    for file, path, flags in _our_outputs(project):
        if flags.get("cache", True) and flags.get("push", True):
            raise InputError(
                f"`dvc push` would upload {path}, which holds real patents or what was made from "
                f"them. Give it `push: false` in {file}."
            )


def _our_outputs(project: Project) -> Iterator[tuple[Path, str, dict[str, Any]]]:
    """Each output of patsynth's stages and of its inputs: where it is declared, and how."""
    for _, _, stage in calls(load_yaml(project / paths.PIPELINE, with_comments=False)):
        for out in (each for kind in ("outs", "metrics", "plots") for each in stage.get(kind, ())):
            [(path, flags)] = out.items() if isinstance(out, dict) else [(out, None)]
            yield paths.PIPELINE, path, flags or {}
    if (pointer := project / paths.INPUT.with_suffix(".dvc")).exists():
        yield pointer, str(paths.INPUT), load_yaml(pointer, with_comments=False)["outs"][0]


def has_shared_remote(project: Project) -> bool:
    """Whether a default remote is set in the file that git shares."""
    return bool(
        re.search(r"(?m)^\s*remote\s*=", (project / CONFIG).read_text(encoding="utf-8-sig"))
    )


def commit_with_a_key(project: Project) -> str | None:
    """An earlier commit whose DVC settings may hold a key, and that `git push` would send along."""
    for commit in git(
        project.folder, "log", "--format=%h", "--diff-filter=AM", "--", str(CONFIG)
    ).split():
        if doubtful_line(
            git(project.folder, "cat-file", "blob", f"{commit}:./{CONFIG.as_posix()}")
        ):
            return commit
    return None


def check_own_texts(contents: Contents) -> None:
    """What the user wrote is published as it is, so it may not quote a patent."""
    if place := next(_places_with_real_text(contents), None):
        raise InputError(
            f"{place} holds text of a real patent, and would be published. Take that text out. "
            f"{RUN_AGAIN}"
        )


def _places_with_real_text(contents: Contents) -> Iterator[str]:
    real, prepared, project = contents.real, contents.prepared, contents.project
    for path in filter(Path.is_file, (project / paths.PROMPTS).rglob("*")):
        text = path.read_text(encoding="utf-8", errors="replace")
        if real.has_run(text) or real.has_phrase(text):
            yield str(path)
    if any(real.has_phrase(each.id) for each in (*prepared.split.documents, *prepared.pool)):
        yield "The column of ids"
    texts = {
        str(paths.PARAMS): (project / paths.PARAMS).read_text(encoding="utf-8", errors="replace"),
        **{f"The description of label {each.id}": each.description for each in prepared.taxonomy},
        **{
            f"In {paths.DESCRIPTIONS}, the description of {each.label}": each.text
            for each in ProjectStore(project).label_texts(DESCRIBE)
        },
        **{f"The finding of {name}": each for name, each in contents.findings.items()},
    }
    yield from (place for place, text in texts.items() if real.has_run(text))


def exports_in_history(project: Project, real: RealText) -> list[str]:
    """Files of patents that the user once committed, and that `git push` would send along."""
    folders = (project.folder.absolute() / each for each in (paths.INPUT, paths.DECISIONS))
    files = (path for folder in folders for path in folder.rglob("*"))
    inputs = [str(path) for path in files if path.is_file() and path.stat().st_size]
    copies = git(project.folder, "hash-object", "--stdin-paths", stdin="\n".join(inputs)).split()
    found = []
    for line in git(project.folder, "rev-list", "--objects", "HEAD").splitlines():
        blob, _, name = line.partition(" ")
        if Path(name).suffix.lower() in FORMATS and (
            blob in copies or real.has_run(git(project.folder, "cat-file", "-p", blob))
        ):
            found.append(name)
    return list(dict.fromkeys(found))
